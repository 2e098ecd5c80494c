"""The home folder, and environment variables that need checking. It does not import Django."""

import os
import secrets
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from dashboard.files.problems import InputError

DEFAULT_URL = "http://127.0.0.1:8000"
SERVED_URL = "served_url"  # a file, so that other commands link to the port that `serve` has


def home_folder() -> Path:
    """It may not exist yet."""
    if home := os.environ.get("OPATLAS_HOME"):
        return Path(home).expanduser().resolve()
    from platformdirs import user_data_path  # slow to import

    return user_data_path("opatlas").resolve()


def prepare_home() -> Path:
    home = home_folder()
    # Traces and custom operators are confidential, so other local users stay out.
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    for folder in ("backups", "cache", "data", "files", "tmp"):
        (home / folder).mkdir(mode=0o700, exist_ok=True)
    return home


def stored_secret_key(folder: Path) -> str:
    from filelock import FileLock  # slow to import

    path = folder / "secret_key"
    with FileLock(folder / "secret_key.lock"):
        if not path.exists() or not path.read_text():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def site_url(folder: Path) -> str:
    served = folder / SERVED_URL
    url = os.environ.get("OPATLAS_URL") or (served.is_file() and served.read_text()) or DEFAULT_URL
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError(f"OPATLAS_URL must be like https://opatlas.example.com, not {url!r}")
    return parts.geturl().rstrip("/")


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")


def positive_number(variable: str, default: int) -> int:
    text = os.environ.get(variable) or str(default)
    if not (text.isdecimal() and int(text)):
        raise InputError(f"{variable} must be a whole number above 0, not {text!r}")
    return int(text)


def _service_url(variable: str, schemes: tuple[str, ...], example: str) -> str:
    url = os.environ.get(variable, "")
    if url and not url.startswith(schemes):
        # It is not quoted, as it may hold a password.
        raise InputError(f"{variable} must be like {example}")
    return url


def database_url() -> str:
    schemes = ("postgres", "psql:", "pgsql:", "sqlite:")
    return _service_url("DATABASE_URL", schemes, "postgres://opatlas@db/opatlas")


def redis_url() -> str:
    schemes = ("redis:", "rediss:", "redis+socket:")
    url = _service_url("REDIS_URL", schemes, "redis://broker/0")
    if not url.startswith("rediss:"):
        return url
    # Unless it is told to, kombu checks no certificate.
    address, _, query = url.partition("?")
    options = {"ssl_cert_reqs": "required"} | dict(parse_qsl(query))
    if options["ssl_cert_reqs"] in ("required", "CERT_REQUIRED"):
        options.setdefault("ssl_check_hostname", "true")
    return f"{address}?{urlencode(options)}"
