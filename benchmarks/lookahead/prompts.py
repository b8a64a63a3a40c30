"""What `bench lookahead` asks the model."""

from pathlib import Path

from pydantic import BaseModel

from agent.errors import AgentError
from agent.personas.registry import PERSONAS
from agent.text.chat import Message
from agent.text.fields import Text
from agent.text.json_lines import read_json_lines

Prompt = tuple[Message, ...]

_ASKS = (
    "Explain {} to a child.",
    "Write a short poem about {}.",
    "Why do people care about {}?",
    "Tell a short story about {}.",
)
_TOPICS = (
    "volcanoes, chess, the Moon, bread, electric cars, jazz, honeybees, libraries, rain, friendship, "
    "old maps, gravity, night trains, coral reefs, money, sleep, bridges, tea, glaciers, photography"
)
_SAID_TO_PERSONAS = {
    "assistant": (
        "What is the capital of Australia?",
        "Will it rain tomorrow?",
        "How many moons does Mars have?",
        "Can you order me a taxi?",
        "Why do leaves change colour in autumn?",
        "Who wrote Pride and Prejudice?",
        "What is the tallest mountain in Africa?",
        "What is in the news today?",
    ),
    "restaurant": (
        "Hello there.",
        "Do you have a garden?",
        "Are children welcome?",
        "What can you do for me?",
    ),
    "cafe": ("Good morning.", "What do you recommend?", "Are you open late?", "Thank you very much."),
}


def open_chat() -> list[Prompt]:
    topics = _TOPICS.split(", ")
    # Topic by topic, so that an even sample repeats no topic, which would favour a warm trie.
    return [
        (Message("user", _ASKS[(place + turn) % len(_ASKS)].format(topic)),)
        for place, topic in enumerate(topics)
        for turn in range(len(_ASKS))
    ]


def persona_dialogues() -> list[Prompt]:
    return [
        (*PERSONAS[name].opening("en"), Message("user", words))
        for name, sentences in _SAID_TO_PERSONAS.items()
        for words in sentences
    ]


class _PassageLine(BaseModel):
    id: Text
    text: Text


class _QuestionLine(BaseModel):
    passage_id: Text
    question: Text


def quoting(folder: Path) -> list[Prompt]:
    """From passages.jsonl (`id`, `text`) and questions.jsonl (`question`, `passage_id`)."""
    passages = dict(
        read_json_lines(folder / "passages.jsonl", _PassageLine, lambda line: (line.id, line.text))
    )

    def prompt(line: _QuestionLine) -> Prompt:
        if (passage := passages.get(line.passage_id)) is None:
            raise AgentError("passage_id is not in passages.jsonl.")
        ask = "Quote, word for word, the sentence of the passage that answers the question."
        return (Message("user", f"Passage: {passage}\n\nQuestion: {line.question}\n\n{ask}"),)

    return read_json_lines(folder / "questions.jsonl", _QuestionLine, prompt)
