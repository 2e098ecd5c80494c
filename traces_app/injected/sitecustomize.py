"""`opatlas record` puts this folder on PYTHONPATH, so every Python that it starts runs this."""

import os
import sys
from importlib import import_module

import_module("opatlas_recorder").record_once_torch_is_imported()

# Step aside, and run the interpreter's own sitecustomize if it has one.
sys.path[:] = [folder for folder in sys.path if f"{folder}{os.sep}{__name__}.py" != __file__]
_this = sys.modules.pop(__name__)
try:
    import_module(__name__)
except ModuleNotFoundError as error:
    if error.name != __name__:
        raise
finally:
    sys.modules.setdefault(__name__, _this)
