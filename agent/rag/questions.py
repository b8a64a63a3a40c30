"""A folder of passages and of questions with known answers, for training and for measuring."""

from dataclasses import dataclass
from pathlib import Path

from agent.documents.passages import Passage, split
from agent.text.fields import Fields
from agent.text.json_lines import read_json_lines


@dataclass(frozen=True)
class Question:
    text: str
    answers: list[str]
    source: str  # the id of the text that it was asked about


def read_questions(folder: Path) -> list[Question]:
    def question(line: Fields) -> Question:
        if not (answers := [answer for answer in line.list_of("answers", str) if answer.strip()]):
            raise line.error("answers", "must hold at least one answer")
        return Question(line.text("question"), answers, _id_in(line, "passage_id"))

    return read_json_lines(folder / "questions.jsonl", question)


def read_passages(file: Path) -> list[Passage]:
    """Lines of id, title and text. A long text becomes several passages with the same source."""

    def passages(line: Fields) -> list[Passage]:
        text = line.values.get("text")  # it may be longer than a field
        whole = text.encode(errors="replace").decode() if isinstance(text, str) else line.text("text")
        return split(_id_in(line, "id"), line.text("title", ""), whole)

    return [passage for of_line in read_json_lines(file, passages) for passage in of_line]


def _id_in(line: Fields, name: str) -> str:
    return str(value) if type(value := line.values.get(name)) is int else line.text(name)
