"""The lessons' terms in the visitor's language."""

from django.utils.translation import gettext_lazy as _

SLIDERS = {
    "wait_ms": _("Wait"),
    "first_token_ms": _("First token"),
    "tts_ms": "TTS",
    "tool_ms": _("Tool"),
    "pause_ms": _("Your pause"),
    "max_drafts": _("Budget"),
    "callers": _("Callers at once"),
    "max_wait_ms": _("Long wait"),
    "break_in_ms": _("You speak again after"),
    "min_confidence": _("Confidence needed (%)"),
    "guess_length": _("Guess length"),
    "repeat_percent": _("Reply repeats (%)"),
    "rag_drafts": _("Drafts"),
    "beam_width": _("Beam width"),
    "lm_weight_percent": _("Language model’s weight (%)"),
}
SAFEGUARDS = {
    "play-early": _("Play before confirmation"),
    "skip-check": _("Skip the check"),
    "tools-early": _("Mark acts as reads"),
}
NO_BUG = {
    "no_draft": _("No bug came of it, because no draft was made. The safeguards only concern drafts."),
    "all_kept": _("No bug came of it, because every draft was kept. That is how such bugs survive testing."),
    "nothing_changed": _(
        "No bug came of it, because every draft would have passed the check. "
        "That is how such bugs survive testing."
    ),
    "none_kept": _("No bug came of it, because no draft lasted until confirmation."),
    "no_call": _("No bug came of it, because no draft proposed a tool call."),
    "only_reads": _("No bug came of it, because the discarded drafts only read. A read may run early."),
    "other_turns": _(
        "No discarded draft was heard, but the conversation changed: the agent answered sooner, "
        "so your words fell into other turns than with every safeguard on."
    ),
    "only_calls": _("No bug came of it, because the wrong draft was a tool call, with nothing to play."),
    "discarded_without_audio": _(
        "No bug came of it, but only by luck: the drafts that were discarded had no audio to play yet."
    ),
    "discarded_without_call": _(
        "No bug came of it, but only by luck: the drafts that were discarded had not proposed a call yet."
    ),
}
COLUMNS = {
    "confirmed_ms": _("Wait at the end"),
    "first_wait_ms": _("Wait at the first pause"),
    "cut_in_ms": _("Speaks into your pause"),
    "turns": _("Number of turns"),
    "remembered": _("The history keeps"),
    "unheard": _("Never heard"),
    "predictions": _("Drafts for a prediction"),
    "asked_ms": _("LLM request sent at"),
    "to_tts_ms": _("Reaches TTS at"),
    "saved_ms": _("Saved (estimate)"),
    "requests": _("Requests"),
    "kept": _("Drafts kept"),
    "discarded": _("Drafts discarded"),
    "wasted_requests": _("Requests wasted"),
    "wasted_tokens": _("Tokens wasted"),
    "wasted_tts_characters": _("TTS characters wasted"),
    "reused_tokens": _("Tokens reused"),
    "reused_tts_characters": _("TTS characters reused"),
    "wasted_cost": _("Cost of the waste"),
    "tools_proposed": _("Calls proposed"),
    "tools_run": _("Calls run"),
    "tools_run_early": _("Calls run early"),
    "wasted_calls": _("Tool calls wasted"),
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
