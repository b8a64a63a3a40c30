"""The lessons' terms in the visitor's language."""

from django.utils.translation import gettext_lazy as _

SLIDERS = {
    "wait_ms": _("Wait"),
    "first_token_ms": _("First token"),
    "tts_ms": "TTS",
    "pause_ms": _("Your pause"),
    "max_drafts": _("Budget"),
    "callers": _("Callers at once"),
    "guess_length": _("Guess length"),
    "repeat_percent": _("Reply repeats (%)"),
    "rag_drafts": _("Drafts"),
    "beam_width": _("Beam width"),
    "lm_weight_percent": _("Language model’s weight (%)"),
}
SAFEGUARDS = {
    "play-early": _("Play before confirmation"),
    "skip-check": _("Skip the check"),
    "tools-early": _("Run tools early"),
}
COLUMNS = {
    "asked_ms": _("LLM request sent at"),
    "to_tts_ms": _("Reaches TTS at"),
    "saved_ms": _("Saved (estimate)"),
    "requests": _("Requests"),
    "kept": _("Drafts kept"),
    "discarded": _("Drafts discarded"),
    "wasted_requests": _("Requests wasted"),
    "wasted_tokens": _("Tokens wasted"),
    "wasted_tts_characters": _("TTS characters wasted"),
    "wasted_cost": _("Cost of the waste"),
    "tools_proposed": _("Calls proposed"),
    "tools_run": _("Calls run"),
    "passes": _("Passes"),
    "guessed": _("Tokens guessed"),
    "accepted": _("Guesses accepted"),
    "small_read": _("Read by the small model"),
    "large_read": _("Read by the large model"),
    "lm_calls": _("Calls of the model"),
    "lm_scored": _("Hypotheses scored"),
    "words": _("Words heard"),
    "reply": _("Reply"),
}
