"""The Django settings that follow from DATABASE_URL, REDIS_URL and SPECDEMO_PUBLIC_URL."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

from agent.environment import environment


def address_in(variable: str, *schemes: str) -> SplitResult | None:
    if not (text := environment().text(variable)):
        return None
    try:
        address = urlsplit(text)
        if address.scheme in schemes and address.port != 0 and text.startswith(f"{address.scheme}://"):
            return address
    except ValueError:
        pass
    # Never shown: it may hold a password.
    raise SystemExit(f"{variable} must be an address such as {schemes[0]}://HOST:PORT, or be left out.")


def public_url() -> SplitResult | None:
    address = address_in("SPECDEMO_PUBLIC_URL", "https")
    if address and (address.path.strip("/") or not address.hostname):
        raise SystemExit(
            "SPECDEMO_PUBLIC_URL must have a host and no path: specdemo needs a host of its own."
        )
    return address


def database(home: Path) -> dict[str, Any]:
    if not address_in("DATABASE_URL", "postgresql", "postgres"):
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": home / "specdemo.sqlite3",
            # Without secure_delete, the words of a deleted recording would stay in the file's free pages.
            "OPTIONS": {"transaction_mode": "IMMEDIATE", "init_command": "PRAGMA secure_delete = ON"},
        }
    _require_deploy_extra("DATABASE_URL", "dj_database_url", "psycopg", "psycopg_pool")
    import dj_database_url

    chosen = dict(dj_database_url.parse(environment().database_url, conn_health_checks=True))
    # Each request has a thread of its own, and a class would open more connections than PostgreSQL allows.
    pool = {"min_size": 1, "max_size": 10, "timeout": 10}
    return chosen | {"OPTIONS": {"pool": pool, **chosen.get("OPTIONS", {})}}  # type: ignore[dict-item]


def channel_layer() -> dict[str, Any]:
    # A process renews its group memberships every second, so those of a dead process soon expire.
    options = {"capacity": 1000, "expiry": 10, "group_expiry": 10}
    if not address_in("REDIS_URL", "redis", "rediss", "unix"):
        return {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": options}
    _require_deploy_extra("REDIS_URL", "channels_redis")
    # The layer's reads block for 5 s, which is also the client's default time-out.
    host = {"address": environment().redis_url, "socket_timeout": 10, "socket_connect_timeout": 2}
    return {"BACKEND": "channels_redis.core.RedisChannelLayer", "CONFIG": {"hosts": [host], **options}}


def _require_deploy_extra(variable: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise SystemExit(
            f"{variable} needs the deploy extra. Install it, with pip install '.[deploy]' "
            f"or pipx install --force '.[deploy]', or unset {variable}."
        )
