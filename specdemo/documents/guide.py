"""The librarian's default collection: one guide in each language, and questions that it answers."""

from pathlib import Path

FOLDER = Path(__file__).parent / "built_in"

# Each group is a question and its follow-ups.
SUGGESTED = {
    "en": (
        ("When is a turn confirmed?",),
        ("Why do voice agents feel slow?",),
        ("How much time can speculation save?",),
        ("What is a draft?", "And when is it discarded?"),
    ),
    "zh": (
        ("一轮对话什么时候才算确认？",),
        ("语音智能体为什么显得慢？",),
        ("推测最多能节省多少时间？",),
        ("什么是草稿？", "它什么时候被丢弃？"),
    ),
}


def name_in(language: str) -> str:
    return f"guide.{language}.md"
