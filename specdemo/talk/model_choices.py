"""The language models that are offered beside the switch. The slower the model, the more a draft saves."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from agent.engines.addresses import address_of
from agent.engines.loading import is_downloaded
from agent.engines.selection import Selection, Spec, configured
from agent.engines.table import ENGINES
from agent.environment import environment
from agent.errors import AgentError

SIMULATED_DELAY_MS = 700


@dataclass(frozen=True)
class ModelChoice:
    """A shortcut that sets the form's `llm` and `llm_delay_ms`."""

    label: str
    llm: str = ""
    delay_ms: int = 0


def model_choices() -> list[ModelChoice]:
    slower = _("Simulated +%(delay)s ms") % {"delay": SIMULATED_DELAY_MS}
    return [
        ModelChoice(_("Default")),
        ModelChoice(slower, delay_ms=SIMULATED_DELAY_MS),
        *(
            ModelChoice(_(row.label), row.choice)
            for row in ENGINES
            if row.kind == "llm" and _is_another_ready_model(row.choice)
        ),
    ]


def _is_another_ready_model(choice: str) -> bool:
    try:
        spec = configured("llm", Selection(llm=choice))
        return spec != configured("llm", Selection()) and _is_set_up(spec)
    except AgentError:  # the page gives the reason if that model is chosen under More
        return False


def _is_set_up(spec: Spec) -> bool:
    if not spec.hosted:
        return is_downloaded(spec)
    _address, *variables = address_of("llm")
    return any(map(environment().text, variables))
