"""The controls of the Talk page. Their limits and defaults are the conversation's own."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import parse_qsl, urlencode

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from agent.conversation.settings import CHOICES, HIGHEST_PRICE, RANGES, Settings
from agent.engines.selection import KINDS, VOICES, Selection, own_engine
from agent.engines.table import ENGINES
from agent.personas.dialogue.acts import needs_embedder
from agent.personas.persona import Persona
from specdemo.access.visitors import visitor_of
from specdemo.serving.personas import personas, personas_of

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

COOKIE = "specdemo_settings"
A_YEAR_S = 365 * 24 * 3600
SPOKEN_LANGUAGES = {"en": "English", "zh": "中文"}


@dataclass(frozen=True)
class Preset:
    title: "StrOrPromise"
    values: dict[str, int | str]


PRESETS = {
    "typical": Preset(
        _("Typical agent"), {"wait_ms": 500, "max_wait_ms": 1500, "turn_detection": "adaptive"}
    ),
    # Long enough for anyone to pause, let a draft start, and go on.
    "classroom": Preset(_("Classroom"), {"wait_ms": 1200, "max_wait_ms": 2400, "turn_detection": "words"}),
}
CHOICE_LABELS: dict[str, "StrOrPromise"] = {
    "off": _("Off"),
    "llm": "LLM",
    "llm-tts": "LLM+TTS",
    "words": _("Silence and words"),
    "silence": _("Silence only"),
    "eager": _("Eager: sooner when you sound finished"),
    "adaptive": _("Adaptive"),
    "on": _("On"),
    "auto": _("Automatic: early where it is free"),
    "final": _("Final transcripts"),
    "interim": _("Interim transcripts too"),
    "prediction": _("Predicted endings too"),
    "speculative": _("Speculative"),
    "standard": _("Standard"),
}


def interface_language() -> str:
    """The interface's language, as the agent names it."""
    return (get_language() or "en").partition("-")[0]


class RangeInput(forms.NumberInput):
    input_type = "range"


def _choice(name: str, **options: Any) -> forms.ChoiceField:
    return forms.ChoiceField(
        choices=[(value, CHOICE_LABELS.get(value, value)) for value in CHOICES[name]], **options
    )


def _slider(name: str, highest: int, step: int, **options: Any) -> forms.IntegerField:
    """`highest` is less than the conversation allows, so that the useful values are easy to choose."""
    return forms.IntegerField(
        min_value=RANGES[name][0], max_value=highest, widget=RangeInput({"step": step}), **options
    )


def _engine(kind: str, label: "StrOrPromise", help_text: "StrOrPromise" = "") -> forms.ChoiceField:
    """Blank by default, so that an earlier visit does not override how the server was started."""

    def choices() -> Iterator[tuple[str, "StrOrPromise"]]:  # called for each page, in its language
        own = own_engine(kind)
        yield "", _("Server default: %(name)s") % {"name": own.model} if own else _("Server default")
        for row in sorted(ENGINES, key=lambda row: row.host is not None):
            if row.kind == kind:
                yield row.choice, _(row.label)

    return forms.ChoiceField(label=label, help_text=help_text, choices=choices, required=False)


class PriceField(forms.FloatField):
    def __init__(self, label: "StrOrPromise", help_text: "StrOrPromise") -> None:
        super().__init__(
            label=label, help_text=help_text, min_value=0, max_value=HIGHEST_PRICE, required=False
        )

    def clean(self, value: Any) -> Any:
        return super().clean(value) or 0


class TalkForm(forms.Form):
    mode = _choice("mode", label=_("Speculation"), widget=forms.RadioSelect)
    wait_ms = _slider("wait_ms", 4000, 50, label=_("Wait"), help_text=_("The silence that ends your turn."))
    max_wait_ms = _slider(
        "max_wait_ms", 6000, 50, label=_("Long wait"), help_text=_("Used when your words sound unfinished.")
    )
    llm_delay_ms = _slider(
        "llm_delay_ms",
        3000,
        50,
        label=_("Add LLM delay"),
        help_text=_("Simulates the delay of a distant model."),
    )
    max_drafts = _slider("max_drafts", 20, 1, label=_("Budget"), help_text=_("The most drafts in one turn."))
    min_confidence = _slider(
        "min_confidence",
        100,
        5,
        label=_("Confidence needed"),
        help_text=_("A less likely ending gets no draft. With a hosted model, wrong predictions cost money."),
    )
    turn_detection = _choice(
        "turn_detection",
        label=_("Turn detection"),
        help_text=_("How the agent decides that you have finished."),
    )
    draft_on = _choice(
        "draft_on",
        label=_("Draft on"),
        help_text=_("The words that a draft may start from. Interim ones can still change."),
    )
    lookahead = _choice(
        "lookahead", label="Lookahead", help_text=_("The local model checks several tokens in each pass.")
    )
    # Its switch is in the documents panel, which most personas do not have.
    rag = _choice("rag", label="RAG", widget=forms.RadioSelect({"form": "controls"}))
    persona = forms.ChoiceField(label=_("Talk to"))
    language = forms.ChoiceField(
        label=_("Spoken language"),
        choices=SPOKEN_LANGUAGES.items(),
        help_text=_("A change starts a new conversation."),
    )
    stt = _engine("stt", _("Recogniser"), _("Speech to text (STT)."))
    llm = _engine(
        "llm",
        _("Language model"),
        _("The larger one knows more. It is a 3.4 GB download, and replies about half a second later."),
    )
    tts = _engine("tts", _("Voice"), _("Text to speech (TTS)."))
    voice = forms.ChoiceField(
        label=_("edge-tts voice"),
        choices=[
            ("", _("Default for the language")),
            *((name, name.removesuffix("Neural")) for name in VOICES),
        ],
        required=False,
    )
    input_price = PriceField(_("Prompt price"), _("Per million tokens, in any currency."))
    output_price = PriceField(_("Reply price"), _("Per million tokens, in any currency."))
    tts_price = PriceField(_("Voice price"), _("Per million characters."))

    def __init__(self, values: Mapping[str, object], visitor: str = "") -> None:
        super().__init__({"rag": Settings.rag, "min_confidence": Settings.min_confidence, **values})
        self._visitor = visitor
        # Most pages work without the database, unless the pasted persona is chosen.
        self._offered = personas() if values.get("persona") in personas() else personas_of(visitor)
        self.fields["persona"].choices = [(name, name) for name in self._offered]  # type: ignore[attr-defined]

    @classmethod
    def remembered(cls, request: HttpRequest, **changes: object) -> Self:
        """A valid form with the visitor's last choices. One that is no longer valid gets its default."""
        visitor = visitor_of(request)
        first_visit = {
            **asdict(Settings()),
            **PRESETS["typical"].values,
            "persona": next(iter(personas())),
            "language": interface_language(),
        }
        last = cls({**first_visit, **dict(parse_qsl(request.COOKIES.get(COOKIE, ""))), **changes}, visitor)
        last.is_valid()
        form = cls({**first_visit, **last.cleaned_data}, visitor)
        form.is_valid()
        return form

    def remember(self, response: HttpResponse) -> None:
        response.set_cookie(COOKIE, urlencode(self.cleaned_data), A_YEAR_S, httponly=True, samesite="Lax")

    @property
    def agents(self) -> list[dict[str, object]]:
        language = interface_language()
        return [
            {
                "name": name,
                "title": persona.in_language(persona.title, language),
                "description": persona.described(language) or _("Answers in its own words"),
                "simulated": persona.simulated,
            }
            for name, persona in personas_of(self._visitor).items()
        ]

    @property
    def _persona(self) -> Persona:
        return self._offered[self.cleaned_data["persona"]]

    @property
    def socket_choices(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        settings = {field.name: chosen[field.name] for field in fields(Settings) if field.name in chosen}
        partner = {"persona": chosen["persona"], "language": chosen["language"], "engines": self._engines}
        return {**partner, "settings": settings}

    @property
    def selection(self) -> Selection:
        persona = self._persona
        selection = Selection(self.cleaned_data["language"], **self._engines)
        examples = needs_embedder(persona.tools, persona.sheet)
        if persona.reads_documents:
            free_text = self.cleaned_data["rag"] == "standard"
        else:
            free_text = not (persona.sheet and persona.sheet.unknown)
        return replace(selection, documents=persona.reads_documents, examples=examples, free_text=free_text)

    @property
    def reads_documents(self) -> bool:
        return self._persona.reads_documents

    @property
    def _engines(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in (*KINDS, "voice") if self.cleaned_data[name]}

    @property
    def preset(self) -> str | None:
        chosen = self.cleaned_data.items()
        return next((name for name, preset in PRESETS.items() if preset.values.items() <= chosen), None)

    @property
    def try_saying(self) -> str:
        persona = self._persona
        return persona.in_language(persona.try_saying, self.cleaned_data["language"])

    @property
    def suggestions(self) -> tuple[str, ...]:
        return self._persona.suggested(self.cleaned_data["language"])


class SayForm(forms.Form):
    text = forms.CharField(max_length=2000)
    language = forms.ChoiceField(choices=SPOKEN_LANGUAGES.items())
