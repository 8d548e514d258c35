"""Every setting has a safe default. `docs/site.md` lists the environment variables."""

import re
from pathlib import Path

import environ

from . import data_folder

env = environ.Env()


def _days(value: str) -> float | None:
    """A slip here would erase what was meant to stay, or keep what was meant to go."""
    if value and not (re.fullmatch(r"\d{1,5}(\.\d+)?", value) and float(value) > 0):
        raise SystemExit("INKLING_RETENTION_DAYS must be a number of days above zero. Unset it to keep everything.")
    return float(value) if value else None


# The wheel carries templates, static files and models inside this package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

INKLING_MODEL = Path(env.str("INKLING_MODEL", "") or ROOT / "models" / "default").expanduser()
INKLING_RETENTION_DAYS = _days(env.str("INKLING_RETENTION_DAYS", ""))
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("INKLING_ALLOWED_HOSTS", default=[])]
SECRET_KEY = data_folder.secret_key()
DEBUG = False

INSTALLED_APPS = [
    "predictor",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "ninja",  # for the API docs' scripts, which would otherwise come from a third party
    "servestatic",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "predictor.api_guard.ApiMiddleware",
    "predictor.visitors.VisitorMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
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

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": data_folder.DATABASE,
        "OPTIONS": {
            "timeout": 5,
            "transaction_mode": "IMMEDIATE",
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"capacity": 1000}}}

# Far above the longest text, so that an overlong one is told why it was refused. It bounds socket messages too.
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 2**20

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"console": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "predictor": {"level": "INFO"},
        "django.security.csrf": {"level": "ERROR"},
        "django.request": {"level": "ERROR"},  # its warnings name paths, which hold submissions' ids
    },
}
