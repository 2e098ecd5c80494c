"""Code for `Installation.shell` that prints every row and a hash of every stored file."""

ROWS = """
import json
from django.apps import apps
for model in apps.get_models(include_auto_created=True):
    for row in model._base_manager.order_by("pk").values():
        row = {k: bytes(v) if isinstance(v, memoryview) else v for k, v in row.items()}
        print(model._meta.label, json.dumps(row, sort_keys=True, default=str))
"""

FILES = """
import hashlib
from dashboard.storage import default_storage, stored_names
for name in stored_names():
    print(name, hashlib.sha256(default_storage.open(name).read()).hexdigest())
"""
