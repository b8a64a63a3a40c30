import asyncio
import hashlib
import json
import random
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agent.engines import loading
from agent.engines import selection as catalogue
from agent.engines.selection import Selection, Spec
from agent.errors import AgentError
from agent.models import defaults
from agent.rag.questions import read_passages, read_questions
from agent.rag.training.examples import TrainingQuestion, examples_of, training_question_of
from agent.rag.training.teacher import Taught, teach
from agent.text.json_lines import spread
from specdemo.management.base import AgentCommand, count_up_to
from specdemo.management.indexing import indexed
from specdemo.management.progress import tracked
from specdemo.serving.engines import engine_pool


class Command(AgentCommand):
    help = "Tune a drafter for Speculative RAG. Run it again to go on from where it stopped."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--qa", type=Path, required=True, help="a folder with passages.jsonl and questions.jsonl")
        add("--out", type=Path, required=True, help="the folder for the drafter and for the work so far")
        add("--base", default=defaults.DRAFTER, help="the model to tune")
        add("--teacher", help="a local model's name; by default the configured language model, hosted or not")
        add("--epochs", type=count_up_to(100), default=1)
        add("--limit", type=count_up_to(10**6), help="use only this many questions")

    def handle(self, *args: Any, **options: Any) -> None:
        if not find_spec("peft"):
            raise AgentError("Training needs PyTorch and PEFT: pip install '.[train]'")
        out: Path = options["out"]
        named = options["teacher"]
        teacher = Spec("llm", "local", named) if named else catalogue.configured("llm", Selection())
        cases = _cases(options["qa"], options["limit"])
        try:
            out.mkdir(parents=True, exist_ok=True)
            taught = _taught(cases, teacher, out / "rationales.jsonl")
            _tune(cases, taught, options["base"], options["epochs"], out)
        except OSError as error:
            raise AgentError(f"Could not write to {out}: {error.strerror}.") from None
        self.stdout.write(
            f"{teacher.model} wrote {sum(bool(one.rationale) for one in taught)} usable rationales and "
            f"{sum(bool(one.answer) for one in taught)} answers for {len(cases)} questions.\n"
            f"To use the drafter, set SPECDEMO_DRAFTER={out.resolve()}"
        )


def _cases(qa: Path, limit: int | None) -> list[TrainingQuestion]:
    passages, questions = read_passages(qa / "passages.jsonl"), spread(read_questions(qa), limit)
    embedder, index = asyncio.run(engine_pool.embedder()), indexed(passages)
    cases = []
    for question in questions:
        own = [passage for passage in passages if passage.source == question.source]
        retrieved = [
            found.passage for found in index.search(question.text, embedder.embed(question.text), 10)
        ]
        if case := training_question_of(question.text, question.answers[0], own, retrieved):
            cases.append(case)
    if not cases:
        raise AgentError(f"No question in {qa} has its answer, word for word, in the passage that it names.")
    return cases


def _taught(cases: list[TrainingQuestion], teacher: Spec, file: Path) -> list[Taught]:
    """Appends each rationale to `file` at once, so that an interrupted run can go on."""
    known = {}
    # A last line that was cut short has no line end, and is asked for again.
    lines = file.read_bytes().split(b"\n")[:-1] if file.is_file() else []
    try:
        for line in map(json.loads, lines):
            known[tuple(line["task"])] = Taught(line["rationale"], line["answer"])
    except (ValueError, KeyError, TypeError):
        raise AgentError(f"{file} is damaged: mend it, or delete it to ask the teacher again.") from None
    tasks = [(teacher.model, case.evidence, case.question, case.answer) for case in cases]
    if left := [task for task in dict.fromkeys(tasks) if task not in known]:
        engine = loading.load(teacher, engine_pool.scheduler, engine_pool.on_progress)
        with file.open("ab", buffering=0) as written, asyncio.Runner() as loop:
            written.truncate(sum(len(line) + 1 for line in lines))
            for task in tracked(left, "Writing rationales"):
                known[task] = loop.run(teach(engine, *task[1:]))
                written.write(json.dumps({"task": task, **asdict(known[task])}).encode() + b"\n")
    return [known[task] for task in tasks]


def _tune(cases: list[TrainingQuestion], taught: list[Taught], base: str, epochs: int, out: Path) -> None:
    from agent.rag.training.tuning import Tuning  # needs PyTorch, which is optional

    chance, examples = random.Random(0), []
    for _ in range(epochs):  # each draws other distractors
        epoch = [e for pair in zip(cases, taught, strict=True) for e in examples_of(*pair, chance)]
        examples += chance.sample(epoch, len(epoch))
    # Only the same training can be resumed.
    digest = hashlib.sha256(repr((base, examples)).encode()).hexdigest()[:12]
    tuning = Tuning(base, examples, out / f"tuning-{digest}.pt")
    for _ in tracked(tuning.losses(), "Tuning", tuning.steps - tuning.done):
        pass
    tuning.save(out)
