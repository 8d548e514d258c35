"""Every setting has a safe default. `docs/site.md` lists the environment variables."""

from datetime import timedelta
from pathlib import Path
from typing import Any

import environ

from inkling.core.paths import SHIPPED

from . import data_folder, environment
from .environment import read

env = environ.Env()

# The wheel carries templates and static files inside this package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

INKLING_MODEL = Path(env.str("INKLING_MODEL", "") or SHIPPED).expanduser()
INKLING_QUESTIONNAIRES = env.str("INKLING_QUESTIONNAIRES", "")
INKLING_RETENTION_DAYS = read(
    "INKLING_RETENTION_DAYS", environment.positive_number, "a number of days above zero, or unset"
)
INKLING_RATE_LIMIT = read("INKLING_RATE_LIMIT", environment.rate, "a rate such as 60/minute, or off", "1200/minute")
INKLING_BACKLOG = read("INKLING_BACKLOG", environment.positive_integer, "a whole number above zero", "2000") or 0
INKLING_PROXIES = read("INKLING_PROXIES", environment.networks, "IP addresses or networks, separated by commas") or []
INKLING_HTTPS = bool(read("INKLING_HTTPS", environment.boolean, "true or false"))
INKLING_METRICS_TOKEN = env.str("INKLING_METRICS_TOKEN", "")
REDIS_URL = read("REDIS_URL", environment.redis_url, "like redis://:PASSWORD@HOST:6379/0") or ""
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("INKLING_ALLOWED_HOSTS", default=[])]
SECRET_KEY = read("INKLING_SECRET_KEY", environment.secret, "32 random characters or more") or data_folder.secret_key()
DEBUG = False

INSTALLED_APPS = [
    "predictor",
    "django.contrib.admin.apps.SimpleAdminConfig",  # the URLs load the admin, which spares `predict` the site's imports
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "ninja",  # for the API docs' scripts, which would otherwise come from a third party
    "servestatic",
    "axes",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "csp.middleware.CSPMiddleware",
    "predictor.guards.api.ApiMiddleware",
    "predictor.guards.outage.OutageMiddleware",
    "predictor.shared.visitors.VisitorMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "personality_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ROOT / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "predictor.pages.site.context",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ROOT / "static"]
SERVESTATIC_USE_FINDERS = True  # no collectstatic step

_DATABASE_TIMEOUT_SECONDS = 5  # for a connection or a lock; then the request is refused
_OPTIONS_BY_ENGINE: dict[str, dict[str, Any]] = {
    "django.db.backends.sqlite3": {
        "timeout": _DATABASE_TIMEOUT_SECONDS,
        "transaction_mode": "IMMEDIATE",
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    },
    "django.db.backends.postgresql": {
        "pool": {"min_size": 1, "max_size": 12, "timeout": _DATABASE_TIMEOUT_SECONDS, "reconnect_timeout": 2},
        "connect_timeout": _DATABASE_TIMEOUT_SECONDS,
        "tcp_user_timeout": 4000 * _DATABASE_TIMEOUT_SECONDS,
        "options": f"-c lock_timeout={_DATABASE_TIMEOUT_SECONDS}s -c idle_in_transaction_session_timeout=30s",
        "server_side_binding": True,  # PostgreSQL logs a statement that fails, which then holds no text
    },
}
_DATABASE = read("DATABASE_URL", environment.database, "like postgresql://USER:PASSWORD@HOST:5432/NAME") or {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": data_folder.DATABASE,
}
DATABASES = {
    "default": {
        **_DATABASE,
        "OPTIONS": _OPTIONS_BY_ENGINE[_DATABASE["ENGINE"]] | _DATABASE.get("OPTIONS", {}),
        "CONN_HEALTH_CHECKS": True,
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_OPTIONS = {"socket_connect_timeout": 2, "socket_timeout": 2, "health_check_interval": 10}
_CHANNEL_LAYER: dict[str, Any]
if REDIS_URL:
    _CHANNEL_LAYER = {
        # Unlike the other Redis layer, this one stores nothing, so a preview's text cannot reach Redis's disk.
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [{"address": REDIS_URL, **REDIS_OPTIONS}]},
    }
else:
    _CHANNEL_LAYER = {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"capacity": 5000}}
CHANNEL_LAYERS = {"default": _CHANNEL_LAYER}

# Far above the longest text, so that an overlong one is told why it was refused. It bounds socket messages too.
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 2**20

SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = INKLING_HTTPS
SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]
SECURE_HSTS_SECONDS = 365 * 86400 if INKLING_HTTPS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = INKLING_HTTPS
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **{name: ["'none'"] for name in ("default-src", "base-uri", "frame-ancestors")},
        **{name: ["'self'"] for name in ("script-src", "style-src", "connect-src", "form-action")},
        "img-src": ["'self'", "data:"],
    }
}

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["ip_address", "username"]]  # so that nobody locks out the others behind one address
AXES_LOCKOUT_TEMPLATE = "admin/locked.html"
AXES_CLIENT_IP_CALLABLE = "predictor.guards.throttle.client_of"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = AXES_VERBOSE = False
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"safe": {"()": "personality_site.logs.Formatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "safe"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "predictor": {"level": "INFO"},
        "django": {"level": "ERROR"},  # it warns of every refused request
    },
}
