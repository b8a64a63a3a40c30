"""Right solutions pass, and wrong ones fail at the step that teaches the point, with their own line."""

import json
import re
from pathlib import Path
from string import Formatter

import pytest

from lab.__main__ import HOMEWORK, main
from lab.grader import grades
from lab.grader.api import Agent, Draft
from lab.grader.grades import Grade
from lab.grader.report import as_json, as_text
from lab.grader.runs import run_scenario
from lab.grader.steps import STEP_OF, STEPS
from lab.grader.wording import Wording
from lab.grader.worker import ORDER, run_all

SOLUTION = Path(__file__).with_name("solution.py").read_text(encoding="utf-8")
SAME = "agent.same_words(self.words, agent.words)"
# It stores the whole moment, counts down, and has no `discard` of its own.
ANOTHER_SOLUTION = """
from dataclasses import dataclass

@dataclass
class Drafter:
    pending: "tuple | None" = None
    left: "int | None" = None

    def start(self, now):
        self.left = now.max_drafts if self.left is None else self.left
        if self.left and now.words and now.paused and self.pending is None:
            self.pending, self.left = (now.new_draft(), now), self.left - 1

    def check(self, now):
        if self.pending:
            draft, then = self.pending
            changed = [name for name in ("tools", "history") if getattr(then, name) != getattr(now, name)]
            if changed or not now.same_words(now.words, then.words):
                self.pending = draft.discard([*changed, "words"][0] + "_changed")

    def keep(self):
        pending, self.pending, self.left = self.pending, None, None
        return pending[0] if pending else None
"""


def graded(source):
    return Grade(source, [run_scenario(source, *run) for run in ORDER])


def changed(old, new):
    assert SOLUTION.count(old) == 1
    return SOLUTION.replace(old, new)


def first_failure(source):
    return next(run for run in (run_scenario(source, name, "en") for name in STEP_OF) if run.fault)


def test_the_skeleton_fails_every_step():
    assert graded(HOMEWORK.read_text(encoding="utf-8")).passed_steps == []


@pytest.mark.parametrize("written", range(1, len(STEPS) + 1))
def test_the_steps_that_are_written_pass_and_no_others(written):
    source = re.sub(r".*# (\d)\n", lambda line: line[0] * (int(line[1]) <= written), SOLUTION)
    if written < 3:
        source = source.replace(SAME, "self.words == agent.words")
    assert graded(source).passed_steps == list(range(1, written + 1))


def test_a_solution_of_another_shape_passes():
    assert graded(ANOTHER_SOLUTION).complete


@pytest.mark.parametrize(
    ("old", "new", "step", "kind"),
    [
        ("self.draft = agent.new_draft()", "pass", 1, "missed"),
        (" or not agent.paused", "", 1, "speaking"),
        (" or not agent.words", "", 1, "no_words"),
        (SAME, "True", 2, "stale_draft_kept"),
        (SAME, "False", 2, "needless"),
        (SAME, "agent.words.startswith(self.words)", 2, "stale_draft_kept"),
        (SAME, "len(self.words) == len(agent.words)", 2, "stale_draft_kept"),
        (SAME, "not any(w in agent.words and w not in self.words for w in HARD)", 2, "stale_draft_kept"),
        (SAME, "self.words == agent.words", 3, "needless_form"),
        (SAME, "agent.same_words(self.words, agent.words.replace('.', ''))", 3, "stale_draft_kept"),
        (SAME, f"({SAME} and agent.paused)", 3, "needless"),
        ("self.history != agent.history", "False", 4, "stale_draft_kept"),
        ("self.tools != agent.tools", "len(self.tools) != len(agent.tools)", 4, "stale_draft_kept"),
        ("self.tools != agent.tools", "agent.tools", 4, "needless"),
        ('"tools_changed"', '"words_changed"', 4, "wrong_reason"),
        (">= agent.max_drafts", ">= 99", 5, "over_budget"),
        (">= agent.max_drafts", "> agent.max_drafts", 5, "over_budget"),
        (">= agent.max_drafts", ">= agent.max_drafts - 1", 5, "missed_again"),
        ("keep(self):\n        self.started = 0", "keep(self):\n        pass", 5, "missed_new_turn"),
    ],
)  # fmt: skip
def test_a_wrong_solution_first_fails_at_the_step_that_teaches_the_point(old, new, step, kind):
    hard_coded = "HARD = ['four', 'a table', 'tonight', 'window']"
    run = first_failure(changed(old, new) + hard_coded)
    assert (STEP_OF[run.scenario].number, run.fault.kind) == (step, kind)


@pytest.mark.parametrize(
    ("old", "new", "code", "told"),
    [
        ("def check(self, agent):", "def check(self, agent)", "def check(self, agent)", "cannot read"),
        ("def check(self, agent):", "def check(self, agent)：", "def check(self, agent)：", "plain ASCII"),
        ("        self.started += 1", "\tself.started += 1", "self.started += 1", "four spaces"),
        ("def check(", "def chekc(", "def chekc(", "needs the method “def check(self, agent):”"),
        ("def check(self, agent)", "def check(agent)", "def check(agent)", "wrong parameters"),
        ("agent.new_draft()", "agent.newdraft()", "agent.newdraft()", "Did you mean new_draft?"),
        ("agent.same_words", "same_words", "same_words(", "Did you mean agent.same_words?"),
        ("agent.new_draft()", "agent.new_draft", "def keep", "with its brackets"),
        ("self.words = agent.words", "self.words = None", "same_words(", "it was given None"),
        ("self.started += 1", "self.draft.discard('words_changed')", "discard('", "test for None first"),
        ("self.started += 1", "1 / 0", "1 / 0", "ZeroDivisionError: division by zero"),
        ("self.started += 1", "raise SystemExit", "raise SystemExit", "raised SystemExit"),
        ("self.started += 1", "self.start(agent)", "", "RecursionError"),
        ('"words_changed"', '"words changed"', '"words changed"', "'words changed' is not a reason"),
        ("self.draft.discard(reason)", "pass", "agent.new_draft()", "A second draft starts"),
        ("self.draft = None  # 2", "pass", "self.discard(", "already discarded"),
        ("self.started = 0  # 5\n        draft", "draft", "def keep", "a new turn, so the budget is fresh"),
        ("return draft", "return None", "def keep", "a draft is still hidden"),
    ],
)
def test_a_slip_is_explained_with_the_students_own_line(old, new, code, told):
    source, wording = changed(old, new), Wording("en")
    fault = first_failure(source).fault
    assert told in wording.finding(fault)
    assert fault.line and code in source.split("\n")[fault.line - 1]
    assert re.search("[一-龥]", Wording("zh").finding(fault))


def test_a_stale_draft_is_told_in_the_lessons_words_with_the_lesson_and_what_was_printed():
    grade = graded(changed(f"not {SAME}", "print('checked', self.words)"))
    text = "\n".join(as_text(grade, Wording("en")))
    assert "✓ Step 1" in text and "Lesson 3, “A wrong guess”" in text
    assert re.search("At 3,000 ms: The bug: .*“Two, certainly.”", text)
    assert "3,000 ms  checked A table for two." in text
    failure = as_json(grade, Wording("zh"))["steps"][1]["failure"]
    assert (failure["scenario"], failure["language"], failure["t_ms"]) == ("wrong-guess", "zh", 3000)
    assert "订一张两人桌" in failure["message"]


@pytest.mark.slow
def test_an_endless_loop_is_stopped_at_its_line_and_the_earlier_steps_count():
    source = changed('self.discard("history_changed")', "while True: pass")
    grade = Grade(source, run_all(source, longest_s=1))
    fault = grade.first_failure("en").fault
    assert grade.passed_steps == [1, 2, 3] and fault.kind == "endless"
    assert "while True" in source.split("\n")[fault.line - 1]


def test_a_teacher_grades_files_in_any_encoding_and_a_missing_one_stops_nothing(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(grades, "run_all", lambda source: graded(source).runs)  # saves starting a process
    source = f"print('这是我的作业，请老师批改')\n{SOLUTION}".replace("\n", "\r\n")
    for encoding in (encodings := ["utf-8-sig", "utf-16", "gbk"]):
        (tmp_path / encoding).write_bytes(source.encode(encoding))
    monkeypatch.setattr("sys.argv", ["lab", f"--folder={tmp_path}", "--json", "missing", *encodings])
    assert main() == 2
    assert [json.loads(line)["passed"] for line in capsys.readouterr().out.splitlines()] == [0, 5, 5, 5]
    for file, status in ((tmp_path / "gbk", 0), (HOMEWORK, 1)):
        monkeypatch.setattr("sys.argv", ["lab", "--no-browser", str(file)])
        assert main() == status


def test_every_message_has_the_same_values_in_both_languages():
    groups = json.loads((HOMEWORK.parent / "grader" / "texts.json").read_text(encoding="utf-8"))
    for text in (text for group in groups.values() for text in group.values()):
        english, chinese = (
            {part[1] for part in Formatter().parse(text[key])} - {None} for key in ("en", "zh")
        )
        assert english == chinese, text


@pytest.mark.parametrize("page", ["README.md", "README.zh.md"])
def test_the_text_describes_exactly_what_a_student_can_use(page):
    described = re.findall(r"^\| `((?:agent|draft)\.\w+)", HOMEWORK.with_name(page).read_text("utf-8"), re.M)
    names = [f"agent.{name}" for name in {*vars(Agent), *Agent.__annotations__}]
    names += [f"draft.{name}" for name in vars(Draft)]
    assert set(described) == {name for name in names if "._" not in name}
