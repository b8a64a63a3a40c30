"""The pydantic field types that scenarios, lessons, JSON-lines files and socket controls share."""

from collections.abc import Callable, Collection
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictFloat,
    StrictInt,
    ValidateAs,
    ValidationError,
    WrapValidator,
    model_validator,
)

from agent.errors import Phrase
from agent.text.validation import FieldError

T = TypeVar("T")

LONGEST_TEXT = 5000
LONGEST_LIST = 2000


def must_be(wanted: str) -> WrapValidator:
    """Gives every fault of a value the same message, which says what is wanted."""

    def check(value: Any, validate: Callable[[Any], Any]) -> Any:
        try:
            return validate(value)
        except ValidationError:
            raise ValueError(
                Phrase("must be %(wanted)s, not %(given)s", wanted=wanted, given=repr(value)[:40])
            ) from None

    return WrapValidator(check)


def number(highest: float, convert: Callable[[float], float] = lambda value: value) -> ValidateAs:
    wanted = must_be(Phrase("a number from %(lowest)s to %(highest)s", lowest=0, highest=highest))
    return ValidateAs(Annotated[StrictInt | StrictFloat, Field(ge=0, le=highest), wanted], convert)


def whole(highest: int) -> ValidateAs:
    """A fraction is rounded."""
    return number(highest, round)


def one_of(choices: Collection[str], convert: Callable[[str], Any] = str) -> ValidateAs:
    choice: Any = Annotated[
        Literal[tuple(choices)], must_be(Phrase("one of %(choices)s", choices=", ".join(choices)))
    ]
    return ValidateAs(choice, convert)


def encodable(value: Any) -> Any:
    """JSON can hold half a surrogate pair, which no encoding can. It becomes a question mark."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


LongText = Annotated[str, BeforeValidator(encodable), must_be(Phrase("text"))]
Text = Annotated[
    str,
    Field(max_length=LONGEST_TEXT),
    BeforeValidator(encodable),
    must_be(Phrase("text of at most %(most)s characters", most=LONGEST_TEXT)),
]
OptionalText = Annotated[str | None, ValidateAs(Text, str)]  # it may be left out, but may not be null
Items = Annotated[tuple[T, ...], Field(max_length=LONGEST_LIST, fail_fast=True)]


class KnownKeys:
    """Refuses a key that is not a field. Unlike pydantic's own check, it lists the fields in the error."""

    OTHER_KEYS: ClassVar[tuple[str, ...]] = ()  # allowed too, and checked elsewhere

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        fields = cls.model_fields if issubclass(cls, BaseModel) else vars(cls)["__dataclass_fields__"]
        known = [*(name.removesuffix("_") for name in fields), *cls.OTHER_KEYS]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                raise FieldError(
                    repr(key[:38]),
                    cause=Phrase("is not one of the fields %(choices)s", choices=", ".join(known)),
                )
        return given


class Model(KnownKeys, BaseModel):
    """A key that is a Python keyword is declared with an underscore after it: `if_` reads "if"."""

    model_config = ConfigDict(alias_generator=lambda name: name.removesuffix("_"))
