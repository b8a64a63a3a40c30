import re
from typing import Any

from django import forms
from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

DEFAULT_WAITS = "300 600 1000 1500"
MOST_WAITS = 6
MOST_REPEATS = 5  # other comparisons wait meanwhile, and hosted engines bill every run
SHORTEST_WAIT_MS, LONGEST_WAIT_MS = 100, 4000


class WaitsField(forms.CharField):
    def clean(self, value: Any) -> list[int]:
        parts = re.findall(r"[^\s,;，；、]+", super().clean(value))
        # A leading zero is what remains of a thousands separator, as in 1,000.
        waits = {int(part) if re.fullmatch(r"(?!0\d)\d{1,5}", part) else -1 for part in parts}
        if not 0 < len(waits) <= MOST_WAITS or not all(
            SHORTEST_WAIT_MS <= ms <= LONGEST_WAIT_MS for ms in waits
        ):
            message = gettext(
                "Give 1 to %(count)s whole numbers from %(shortest)s to %(longest)s, with spaces between."
            )
            raise forms.ValidationError(
                message % {"count": MOST_WAITS, "shortest": SHORTEST_WAIT_MS, "longest": LONGEST_WAIT_MS}
            )
        return sorted(waits)


class SweepForm(forms.Form):
    waits = WaitsField(label=_("Waits to try (ms)"), initial=DEFAULT_WAITS, max_length=100)


class RepeatsForm(forms.Form):
    repeats = forms.TypedChoiceField(
        label=_("Runs of each setting"),
        choices=[(count, count) for count in range(1, MOST_REPEATS + 1)],
        coerce=int,
        error_messages=dict.fromkeys(
            ("required", "invalid_choice"),
            format_lazy(_("Give a whole number from 1 to {most}."), most=MOST_REPEATS),
        ),
    )


def problems_in(form: forms.Form) -> str:
    return " ".join(f"{field.label}: {error}" for field in form for error in field.errors)
