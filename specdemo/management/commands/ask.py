import asyncio
import json
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from pydantic import BaseModel

from agent.conversation.settings import CHOICES, Settings
from agent.documents.index import Index
from agent.engines.protocols import Chat, Job
from agent.engines.selection import Selection
from agent.errors import AgentError
from agent.rag.answering import FULL
from agent.rag.librarian import Librarian
from agent.text.chat import Message
from agent.text.fields import Text
from agent.text.json_lines import read_json_lines
from agent.text.words import has_words, is_mostly_chinese
from specdemo.management.base import AgentCommand, count_up_to
from specdemo.management.indexing import indexed, passages_at
from specdemo.serving.engines import engine_pool


class _Line(BaseModel):
    question: Text


class Command(AgentCommand):
    help = 'Answer lines of {"question": …} from documents.'

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--docs", type=Path, required=True, help='a folder, or lines of {"id", "title", "text"}')
        add("--questions", type=Path, required=True)
        add("--rag", choices=CHOICES["rag"], default=Settings.rag)
        add("--passages", type=count_up_to(20), help="how many to retrieve (10)")
        add("--drafts", type=count_up_to(10), help="how many to write (5)")
        add("--finalists", type=count_up_to(10), help="how many different answers to verify (2)")
        add("--json", action="store_true", help="print one JSON object a line")

    def handle(self, *args: Any, **options: Any) -> None:
        questions = read_json_lines(options["questions"], _Line, _question_in)
        index = indexed(passages_at(options["docs"], self.stderr.write))
        asyncio.run(self._answer_all(questions, index, options))

    async def _answer_all(self, questions: list[str], index: Index, options: dict[str, Any]) -> None:
        effort = replace(FULL, **{name: options[name] for name in asdict(FULL) if options[name]})
        for question in questions:
            traces: dict[str, dict[str, Any]] = {"rag": {"cited": None}}  # small talk leaves no trace
            language = "zh" if is_mostly_chinese(question) else "en"
            if options["rag"] == "standard":  # it needs a model that speaks the language
                await engine_pool.engine("llm", Selection(language))
            librarian = Librarian(await engine_pool.rag(Selection(language)), index, effort)
            chat = Chat((Message("user", question),), language=language, rag=options["rag"])
            started = time.perf_counter()
            answer = "".join(
                [piece async for piece in librarian.generate(chat, Job(trace=traces.__setitem__))]
            )
            seconds, found = round(time.perf_counter() - started, 3), traces["rag"]
            sources = [] if found["cited"] is None else [found["passages"][found["cited"]]["source"]]
            line = {"question": question, "answer": answer.strip(), "sources": sources, "seconds": seconds}
            shown = f"{question}\n{answer.strip()}\n[{', '.join([*sources, f'{seconds:.1f} s'])}]\n\n"
            self.stdout.write(json.dumps(line) if options["json"] else shown)
            self.stdout.flush()


def _question_in(line: _Line) -> str:
    if not has_words(line.question):
        raise AgentError("question has no words.")
    return line.question
