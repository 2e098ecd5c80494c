"""One settings module for a laptop and a team server. docs/settings.md lists the variables."""

import os
from datetime import timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from csp.constants import NONE, SELF, UNSAFE_INLINE

from dashboard import FEATURE_APPS, __version__
from dashboard.environment import (
    database_url,
    is_loopback,
    positive_number,
    prepare_home,
    redis_url,
    site_url,
    stored_secret_key,
)
from dashboard.files.text import GIB, MIB

django_stubs_ext.monkeypatch()
env = environ.Env()
# A line left blank in an environment file means the default.
env.ENVIRON = {name: value for name, value in os.environ.items() if value}

# A wheel carries the checkout's top-level templates/, static/ and locale/ inside the package.
PACKAGE = Path(__file__).resolve().parent
ASSETS = PACKAGE / "assets" if (PACKAGE / "assets").is_dir() else PACKAGE.parent

# OpAtlas

OPATLAS_HOME = prepare_home()
OPATLAS_DATA = OPATLAS_HOME / "data"
OPATLAS_URL = site_url(OPATLAS_DATA)
OPATLAS_PUBLIC_READ: bool = env.bool("OPATLAS_PUBLIC_READ", False)
OPATLAS_MAX_UPLOAD = positive_number("OPATLAS_MAX_UPLOAD_BYTES", 16 * GIB)
OPATLAS_LEASE = timedelta(seconds=positive_number("OPATLAS_LEASE_SECONDS", 30))
OPATLAS_VENDOR_REPOSITORIES = env.str("OPATLAS_VENDOR_REPOSITORIES", "").replace(
    ",", " "
).split() or [
    "https://gitcode.com/cann/ops-nn.git",
    "https://gitcode.com/cann/ops-math.git",
    "https://gitcode.com/Ascend/op-plugin.git",
    "https://gitcode.com/Ascend/pytorch.git",
]

# Application

DEBUG = env.bool("OPATLAS_DEBUG", False)
ROOT_URLCONF = "dashboard.urls"
WSGI_APPLICATION = "dashboard.wsgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "dashboard",
    "dashboard.accounts",
    "dashboard.importing",
    "dashboard.jobs",
    "dashboard.ui",
    *FEATURE_APPS,
    "dashboard.accounts.admin_site.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_filters",
    "django_htmx",
    "django_tables2",
    "ninja",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "dashboard.middleware.PageLocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "dashboard.accounts.middleware.TokenMiddleware",
    "dashboard.accounts.middleware.SingleSignOnExpiryMiddleware",
    # Before the CSRF check, which reads the body: an anonymous upload is never stored.
    "dashboard.accounts.middleware.AccessMiddleware",
    "dashboard.middleware.BadInputMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "dashboard.accounts.resubmission.ResubmissionMiddleware",
    "axes.middleware.AxesMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.i18n", "dashboard.ui.templatetags.ui"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "dashboard.ui.forms.FormRenderer"
DJANGO_TABLES2_TEMPLATE = "ui/table.html"
CACHES = {
    "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
    # For what is slow to work out. Its keys are digests of content, and it keeps 300 entries.
    "reports": {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": OPATLAS_HOME / "cache" / "reports",
        "TIMEOUT": None,
        "KEY_PREFIX": __version__,
    },
}

NINJA_PAGINATION_CLASS = "dashboard.api.parsing.Pagination"
NINJA_PAGINATION_PER_PAGE = 100
NINJA_PAGINATION_MAX_LIMIT = 1000

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static", ("plotly", str(files("plotly") / "package_data"))]
WHITENOISE_USE_FINDERS = True  # so that there is no collectstatic step

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [ASSETS / "locale"]
TIME_ZONE = "UTC"

# Data

DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db("DATABASE_URL")
    if database_url()
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": OPATLAS_DATA / "opatlas.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 300, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"] == "django.db.backends.sqlite3":
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
        "transaction_mode": "IMMEDIATE",  # a deferred one fails at once if it meets a writer
        "timeout": 30,
    }
else:
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)

MEDIA_ROOT = OPATLAS_HOME / "files"
FILE_UPLOAD_TEMP_DIR = OPATLAS_HOME / "tmp"
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * MIB
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
DATA_UPLOAD_MAX_NUMBER_FILES = 500
STORAGES = {
    "default": {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": bucket,
            "endpoint_url": env.str("OPATLAS_S3_ENDPOINT", None),
            "file_overwrite": False,
            "max_memory_size": 16 * MIB,
        },
    }
    if (bucket := env.str("OPATLAS_S3_BUCKET", ""))
    else {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

# Jobs

if CELERY_BROKER_URL := redis_url():
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "visibility_timeout": positive_number("OPATLAS_VISIBILITY_SECONDS", 3600),
        "socket_connect_timeout": 2,
        "socket_timeout": 3,  # or a broker that hangs would hang each request that makes a job
    }
else:
    CELERY_BROKER_URL = f"sqlite:///{OPATLAS_DATA / 'broker.sqlite3'}"
    CELERY_BROKER_TRANSPORT = "dashboard.jobs.broker:Transport"
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BEAT_SCHEDULER = "dashboard.jobs.beat:Scheduler"
CELERY_TASK_DEFAULT_QUEUE = "long"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY_POLICY = {"max_retries": 1}  # recovery sends it again later
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1

# Access

SECRET_KEY = env.str("OPATLAS_SECRET_KEY", "") or stored_secret_key(OPATLAS_DATA)
ALLOWED_HOSTS = [urlsplit(OPATLAS_URL).hostname, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [OPATLAS_URL]
CSRF_FAILURE_VIEW = "dashboard.errors.stale_form"
# Cookies are shared among the ports of a host, so the usual names would clash with other tools.
CSRF_COOKIE_NAME = "opatlas_csrf"
SESSION_COOKIE_NAME = "opatlas_session"
LANGUAGE_COOKIE_NAME = "opatlas_language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600

if OPATLAS_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
elif is_loopback(OPATLAS_URL):
    # These four checks ask for HTTPS, which a server for this machine alone does not need.
    SILENCED_SYSTEM_CHECKS = ["security.W004", "security.W008", "security.W012", "security.W016"]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "style-src": [SELF, UNSAFE_INLINE],  # Plotly styles its charts inline
        "img-src": [SELF, "data:", "blob:"],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "dashboard.accounts.backends.RoleBackend",
    "sesame.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:sign-in"
LOGIN_REDIRECT_URL = "home"

OPATLAS_OIDC_TOKEN_AGE = timedelta(days=positive_number("OPATLAS_OIDC_TOKEN_DAYS", 7))
if OIDC_RP_CLIENT_ID := env.str("OPATLAS_OIDC_CLIENT_ID", ""):
    AUTHENTICATION_BACKENDS += ["dashboard.accounts.sso.SingleSignOnBackend"]
    OIDC_RP_CLIENT_SECRET = env.str("OPATLAS_OIDC_CLIENT_SECRET")
    OIDC_OP_AUTHORIZATION_ENDPOINT = env.str("OPATLAS_OIDC_AUTHORIZE_URL")
    OIDC_OP_TOKEN_ENDPOINT = env.str("OPATLAS_OIDC_TOKEN_URL")
    OIDC_OP_USER_ENDPOINT = env.str("OPATLAS_OIDC_USERINFO_URL")
    OIDC_OP_JWKS_ENDPOINT = env.str("OPATLAS_OIDC_JWKS_URL")
    OIDC_RP_SCOPES = "openid email profile"
    OIDC_RP_SIGN_ALGO = "RS256"
    OIDC_TIMEOUT = 10
    OIDC_USE_PKCE = True

SESAME_ONE_TIME = True
SESAME_MAX_AGE = timedelta(hours=12)

AXES_ENABLE_ADMIN = False
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_CLIENT_IP_CALLABLE = "dashboard.accounts.lockout.client_address"
AXES_WHITELIST_CALLABLE = "dashboard.accounts.lockout.guesses_no_password"
AXES_RESET_ON_SUCCESS = True
AXES_SENSITIVE_PARAMETERS = ["sesame"]
AXES_VERBOSE = False

# Mail and logs

vars().update(env.email_url("EMAIL_URL", "smtp://localhost:25"))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("OPATLAS_FROM_EMAIL", "opatlas@localhost")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "format": "%(levelname)s %(name)s %(process)d %(message)s",
            "timestamp": True,
        },
    },
    "filters": {
        # /healthz answers 503 all through a normal start.
        "not_starting": {"()": lambda: lambda record: getattr(record, "status_code", 0) != 503},
    },
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": env.str("OPATLAS_LOG_FORMAT", "text"),
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "dashboard": {"level": env.str("OPATLAS_LOG_LEVEL", "WARNING").upper()},
        "django": {"handlers": []},
        "django.request": {"level": "ERROR", "filters": ["not_starting"]},
        "gunicorn.error": {"level": "WARNING", "handlers": ["stderr"], "propagate": False},
    },
}
