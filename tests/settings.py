"""The real settings, in a home that is thrown away."""

import atexit
import gc
import os
import shutil
import sys
import tempfile

from tests.support.team import new_set_up

# Container images often turn bytecode caching off. Every run, and every command that a test
# starts, would then compile the project again.
sys.dont_write_bytecode = False
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
gc.set_threshold(50_000)  # as the command does

# A developer's own server must never be touched, so its variables do not reach the tests.
TESTS_OWN = ("SHARED", "CORPUS", "CHROMIUM", "PEER_", "GOLDEN", "TORCH", "TEST_")
for name in list(os.environ):
    if name.startswith("OPATLAS_") and not name.removeprefix("OPATLAS_").startswith(TESTS_OWN):
        del os.environ[name]
os.environ.pop("EMAIL_URL", None)
os.environ.update(new_set_up(), OPATLAS_HOME=tempfile.mkdtemp(prefix="opatlas-tests-"))
atexit.register(shutil.rmtree, os.environ["OPATLAS_HOME"], ignore_errors=True)

from dashboard.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each new test client would list every static file
