"""What a visitor is told of an error."""

from django.utils.translation import gettext

from agent.errors import translate
from specdemo.access.paths import without_paths


def translated(error: Exception | str) -> str:
    """Its message in the visitor's language, without the server's paths."""
    return without_paths(translate(str(error), gettext))
