"""Keeps from a local voice the letters that it cannot read."""

import unicodedata

from agent.errors import AgentError

# Every voice can read Latin letters, if badly. It spells out any other script but its own.
_OWN_SCRIPTS = {
    language: scripts
    for scripts, languages in {
        ("CJK",): "zh",
        ("CJK", "HIRAGANA", "KATAKANA"): "ja",
        ("HANGUL",): "ko",
        ("CYRILLIC",): "bg kk ru sr uk",
        ("ARABIC",): "ar fa ur",
        ("DEVANAGARI",): "hi mr ne",
        ("BENGALI",): "bn",
        ("GEORGIAN",): "ka",
        ("GREEK",): "el",
        ("HEBREW",): "he",
        ("MALAYALAM",): "ml",
        ("TELUGU",): "te",
        ("THAI",): "th",
    }.items()
    for language in languages.split()
}


def speakable_in(language: str, text: str, voice: str) -> str:
    """`text` without its few foreign letters, as in "Beijing (北京)". Many of them are an error."""
    scripts = ("LATIN", *_OWN_SCRIPTS.get(language, ()))
    letters = [character for character in text if character.isalpha()]
    foreign = [letter for letter in letters if not _is_written_in(letter, scripts)]
    if len(foreign) > len(letters) / 4:
        raise AgentError(
            "The voice %(name)s cannot speak “%(text)s”. "
            "Set SPECDEMO_VOICE to a voice for that language, such as kokoro:zf_xiaoxiao for Chinese.",
            name=voice,
            text="".join(foreign[:8]),
        )
    return text.translate(dict.fromkeys(map(ord, foreign), " "))


def _is_written_in(letter: str, scripts: tuple[str, ...]) -> bool:
    return unicodedata.name(unicodedata.normalize("NFKD", letter)[0], "").startswith(scripts)
