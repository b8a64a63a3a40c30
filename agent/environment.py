"""Every environment variable of specdemo, with its type and default. .env.example explains each.

Names that other programs share, such as DATABASE_URL, are plain text here and are checked where they are
used. So a value that is meant for another program stops nothing.
"""

import difflib
import logging
import os
import sys
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, Json, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from agent.errors import AgentError

_PREFIX = "SPECDEMO_"
_MAY_BE_A_PATH = object()
_EXPANDED = AfterValidator(lambda path: Path(os.path.expanduser(path)))  # noqa: PTH111

# A description completes the sentence "NAME must be ...".
Source = Annotated[str, _MAY_BE_A_PATH]  # of a model or of code: a name, or a path
Folder = Annotated[Path, _EXPANDED, _MAY_BE_A_PATH]
OptionalPath = Annotated[Path | None, _EXPANDED, _MAY_BE_A_PATH]
Secret = Annotated[str, Field(repr=False)]  # an address too, since it can hold a password
Options = Annotated[Json[dict[str, Any]], Field(description='a JSON object, such as {"name": 1}')]
Whole = Annotated[int, BeforeValidator(int)]  # int() also reads the wide digits of a Chinese keyboard
Limit = Annotated[Whole, Field(ge=1, le=999_999_999, description="a whole number from 1 to 999999999")]


class Environment(BaseSettings):
    """The field `llm_model` is the variable SPECDEMO_LLM_MODEL. Empty text means that it is not set."""

    model_config = SettingsConfigDict(
        alias_generator=lambda field: _PREFIX + field.upper(),
        case_sensitive=True,
        enable_decoding=False,
        validate_default=False,
        frozen=True,
    )

    stt: Source = ""
    stt_model: Source = ""
    llm: Source = ""
    llm_model: Source = ""
    tts: Source = ""
    voice: Source = ""
    voice_zh: Source = ""

    llm_model_zh: Source = ""
    fusion_model: Source = ""
    smart_turn: Source = ""
    end_detector: Source = ""
    drafter: Source = ""
    threads: int = Field(default=0, ge=0, le=256, description="a whole number from 0 to 256")

    openai_base_url: Secret = Field(default="", alias="OPENAI_BASE_URL")
    openai_api_key: Secret = Field(default="", alias="OPENAI_API_KEY")
    stt_base_url: Secret = ""
    stt_api_key: Secret = ""
    llm_base_url: Secret = ""
    llm_api_key: Secret = ""
    tts_base_url: Secret = ""
    tts_api_key: Secret = ""
    llm_extra_body: Options = {}
    tts_extra_body: Options = {}
    tts_model: str = "tts-1"  # local servers map this name to a model of their own
    tts_model_zh: str = ""
    openai_voice_zh: str = ""
    edge_proxy: Secret = ""
    stall_s: Annotated[float, BeforeValidator(float)] = Field(
        default=8, ge=0.1, le=15, description="a number of seconds from 0.1 to 15"
    )

    home: Folder = Field(default_factory=lambda: user_data_path("specdemo", appauthor=False))
    cache: Folder = Field(default_factory=lambda: user_cache_path("specdemo", appauthor=False))
    personas: OptionalPath = None
    lessons: OptionalPath = None
    documents: OptionalPath = None
    hf_endpoint: Secret = Field(default="", alias="HF_ENDPOINT")

    public_url: str = ""
    hosts: str = ""
    passcode: Secret = ""
    database_url: Secret = Field(default="", alias="DATABASE_URL")
    redis_url: Secret = Field(default="", alias="REDIS_URL")
    secret_key: Secret = ""

    max_talkers: Limit = 40
    max_local_talkers: Limit = 6  # `bench load` measures how many a machine takes
    max_comparisons: Limit = 10
    max_watchers: Limit = 1000
    max_connections: Limit = 8000
    max_conversation_s: Limit = 7200
    max_idle_s: Limit = 600
    max_unread_s: Limit = 30
    max_hosted_requests: Limit = 5000
    max_browser_mb: Limit = 500
    max_stored_mb: Limit = 10_000

    log_level: Annotated[Literal["INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)] = Field(
        default="INFO", description="INFO, WARNING or ERROR"
    )
    debug: bool = Field(default=False, description="0 or 1")
    env_file: OptionalPath = None
    # The scripts read these two themselves, before any library is installed.
    any_platform: str = ""
    chromium: str = ""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        exact = ("SPECDEMO_HOME", "SPECDEMO_SECRET_KEY")  # with any change, stored work would not be found
        texts = {name: str(text) if name in exact else str(text).strip() for name, text in given.items()}
        return {name: text for name, text in texts.items() if text}

    def text(self, variable: str) -> str:
        """For tables that name their variables."""
        return str(getattr(self, variable.removeprefix(_PREFIX).lower()) or "")


class OnWindows(Environment):
    """The event loop can watch 512 sockets: 400 connections, and five to hosted engines for each talker.

    A phone in a poll keeps two, so a full room leaves about 70 of the 400 for loading pages.
    """

    max_talkers: Limit = 20
    max_watchers: Limit = 150
    max_connections: Whole = Field(
        default=400, ge=1, le=500, description="a whole number from 1 to 500 on Windows"
    )


VARIABLES = {str(field.alias): field for field in Environment.model_fields.values()}
PATH_VARIABLES = [name for name, field in VARIABLES.items() if _MAY_BE_A_PATH in field.metadata]


def environment() -> Environment:
    """The variables as they are now."""
    return _read(sys.platform, tuple(os.environ.items()))


@lru_cache(1)
def _read(platform: str, variables: tuple[tuple[str, str], ...]) -> Environment:
    for name, value in variables:
        if value and name.upper().startswith(_PREFIX) and name not in VARIABLES:
            _report_unknown(name)
    kind = OnWindows if platform == "win32" else Environment
    try:
        return kind()
    except ValidationError as error:  # the value is never shown: it may hold a key
        name = str(error.errors()[0]["loc"][0])
        wanted = next(field.description for field in kind.model_fields.values() if field.alias == name)
        raise AgentError(f"{name} must be {wanted or 'plain text'}.") from None


@cache
def _report_unknown(name: str) -> None:
    """Only a warning, because others make such names too: Kubernetes sets SPECDEMO_PORT for a service."""
    logging.getLogger(__name__).warning(
        "%s is not a setting, and is ignored. The nearest is %s. If it once worked, see CHANGELOG.md.",
        name,
        difflib.get_close_matches(name.upper(), VARIABLES, n=1, cutoff=0)[0],
    )
