"""A folder of passages and of questions with known answers, for training and for measuring."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, StrictInt, ValidateAs

from agent.documents.passages import Passage, split
from agent.errors import AgentError
from agent.text.fields import Items, LongText, Text, must_be
from agent.text.json_lines import read_json_lines


@dataclass(frozen=True)
class Question:
    text: str
    answers: list[str]
    source: str  # the id of the text that it was asked about


_Id = Annotated[str, ValidateAs(StrictInt | Text, str), must_be("a short text or a whole number")]


class _QuestionLine(BaseModel):
    answers: Items[str] = ()
    question: Text
    passage_id: _Id


class _PassageLine(BaseModel):
    text: LongText
    id: _Id
    title: Text = ""


def read_questions(folder: Path) -> list[Question]:
    def question(line: _QuestionLine) -> Question:
        if not (answers := [answer for answer in line.answers if answer.strip()]):
            raise AgentError("answers must hold at least one answer.")
        return Question(line.question, answers, line.passage_id)

    return read_json_lines(folder / "questions.jsonl", _QuestionLine, question)


def read_passages(file: Path) -> list[Passage]:
    """Lines of id, title and text. A long text becomes several passages with the same source."""
    lines = read_json_lines(file, _PassageLine, lambda line: split(line.id, line.title, line.text))
    return [passage for of_line in lines for passage in of_line]
