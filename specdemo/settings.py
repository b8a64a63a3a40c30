from pathlib import Path

from agent.environment import environment
from agent.errors import AgentError
from specdemo import services
from specdemo.env_file import read_env_file
from specdemo.home import data_folder, secret_key

_PACKAGE = Path(__file__).resolve().parent
_INSTALLED = (_PACKAGE / "bundled").is_dir()
# Where templates and static files are. A wheel carries them inside the package.
BUNDLED = _PACKAGE / "bundled" if _INSTALLED else _PACKAGE.parent
try:
    read_env_file((data_folder() if _INSTALLED else BUNDLED) / ".env")
    _CHOSEN = environment()
except AgentError as error:
    raise SystemExit(str(error)) from None
HOME = data_folder()

SECRET_KEY = _CHOSEN.secret_key or secret_key(HOME)
DEBUG = _CHOSEN.debug
PUBLIC_URL = services.public_url()
_OTHER_HOSTS = _CHOSEN.hosts.replace(",", " ").split()
_OTHER_HOSTS += [PUBLIC_URL.netloc.removesuffix(f":{PUBLIC_URL.port}")] if PUBLIC_URL else []
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_OTHER_HOSTS]
# `demo --host` can switch it on too.
PASSCODE_REQUIRED = bool(_OTHER_HOSTS or _CHOSEN.passcode)

if PUBLIC_URL:  # behind a proxy that ends TLS
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_SSL_HOST = PUBLIC_URL.netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^statusz$"]
    SECURE_HSTS_SECONDS = 30 * 24 * 3600  # browsers' preload lists take only those of a year or more
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "specdemo",
    "specdemo.classroom",
    "daphne",
    "django.contrib.staticfiles",
    "django_htmx",
    *([] if _INSTALLED else ["benchmarks"]),  # for `manage.py bench`, which only a checkout has
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "specdemo.serving.policy.ContentSecurityPolicy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "specdemo.access.login.PasscodeMiddleware",  # before the check of CSRF, which reads the upload
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "specdemo.access.visitors.visitor_middleware",
]
ROOT_URLCONF = "specdemo.urls"
ASGI_APPLICATION = "specdemo.asgi.application"
CHANNEL_LAYERS = {"default": services.channel_layer()}
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BUNDLED / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": ["django.template.context_processors.request"],
            "libraries": {"opening": "specdemo.talk.opening"},
        },
    }
]

DATABASES = {"default": services.database(HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "EN"), ("zh-hans", "中文")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
USE_TZ = True
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATICFILES_DIRS = [BUNDLED / "static"]
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "specdemo.serving.static.VersionedStorage"},
}
WHITENOISE_USE_FINDERS = True  # so that there is no collectstatic step
WHITENOISE_MAX_AGE = 0

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "specdemo.serving.logs.Formatter"}},
    "filters": {
        "not_warming_up": {  # /healthz answers 503 while the models load, which is no error
            "()": "django.utils.log.CallbackFilter",
            "callback": lambda record: "/healthz" not in str(record.args),
        }
    },
    "handlers": {
        "console": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["not_warming_up"]}
    },
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "WARNING"}, "specdemo": {"level": _CHOSEN.log_level}},
}
