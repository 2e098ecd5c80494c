"""The real settings, in a home that is thrown away."""

import atexit
import os
import shutil
import tempfile

os.environ["OPATLAS_HOME"] = tempfile.mkdtemp(prefix="opatlas-tests-")
atexit.register(shutil.rmtree, os.environ["OPATLAS_HOME"], ignore_errors=True)
# A developer's own server must never be touched: only OPATLAS_TEST_* variables reach the tests.
for name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL", "OPATLAS_URL", "OPATLAS_S3_BUCKET"):
    os.environ.pop(name, None)
if url := os.environ.get("OPATLAS_TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = url

from dashboard.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
