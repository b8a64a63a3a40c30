"""The prompts of the drafter and the verifier. A tuned drafter was trained on these exact words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agent.documents.passages import Passage
from agent.text.chat import Message


@dataclass(frozen=True)
class Wording:
    question: str
    because: str  # opens a rationale
    answer: str
    none: str  # the whole draft, when its passages do not have the answer
    not_found: str
    nearest: str  # comes before a quotation that may not be the answer
    brief: str  # all the instruction that a tuned drafter needs
    drafting: str
    reading: str
    knowing: str
    reflecting: str
    yes_or_no: str  # for a hosted verifier, which has to be asked in a turn of its own
    yes: str
    examples: tuple[tuple[str, tuple[str, ...], str, str], ...]  # question, passages, rationale, answer

    def draft(self, rationale: str, answer: str) -> str:
        return f"{self.because} {rationale}\n{self.answer} {answer}" if answer else self.none

    def parts(self, draft: str) -> tuple[str, str]:
        """The rationale and the answer, which is empty if the draft has none."""
        because, answer = (rf"\**{label[:-1]}\**[:：]\**" for label in (self.because, self.answer))
        found = re.match(rf"\s*(?:{because})?(.*?){answer}\s*([^\n]*)", draft, re.DOTALL)
        if not found or found[2].strip(" .。") in ("", self.none):
            return "", ""
        return found[1].strip(), found[2].strip()

    def for_drafter(self, question: str, subset: Sequence[Passage], *, tuned: bool) -> list[Message]:
        def task(question: str, texts: Sequence[str]) -> Message:
            # The question comes first, so that all the drafts share it.
            return Message("user", "\n\n".join([f"{self.question} {question}", *texts]))

        messages = [Message("system", self.brief if tuned else self.drafting)]
        for asked, texts, rationale, answer in () if tuned else self.examples:
            messages += [task(asked, texts), Message("assistant", self.draft(rationale, answer))]
        return [*messages, task(question, [passage.text for passage in subset])]

    def for_reader(self, question: str, passages: Sequence[Passage]) -> list[Message]:
        """Standard RAG. The best passage comes last, next to the question."""
        texts = [passage.text for passage in reversed(passages)]
        return [*self.reader_opening(with_passages=bool(texts)), self._reading_task(question, texts)]

    def reader_opening(self, *, with_passages: bool) -> list[Message]:
        messages = [Message("system", self.reading if with_passages else self.knowing)]
        for asked, texts, _, answer in self.examples:
            if answer:
                task = self._reading_task(asked, texts if with_passages else ())
                messages += [task, Message("assistant", answer)]
        return messages

    def _reading_task(self, question: str, texts: Sequence[str]) -> Message:
        return Message("user", "\n\n".join([*texts, f"{self.question} {question}"]))

    def for_verifier(self, question: str) -> list[Message]:
        return [Message("system", self.knowing), Message("user", question)]

    def claim(self, rationale: str, answer: str) -> str:
        """A draft as the verifier's own reply."""
        return f"{answer}\n{self.because} {rationale}"


_ENGLISH = Wording(
    question="Question:",
    because="Because:",
    answer="Answer:",
    none="None",
    not_found="I could not find that in the documents.",
    nearest="I could not find a clear answer. The nearest I found is this. ",
    brief="Answer from the passages.",
    drafting='Answer from the passages. Write "Because:" and quote the words that prove the answer. On the '
    'next line, write "Answer:" and one short sentence. If the passages do not say, write only "None".',
    reading="Answer the question from the passages, in one short sentence. If they do not say, say so.",
    knowing="Answer the question in one short sentence.",
    reflecting="\nDoes this support the answer?",
    yes_or_no=" Say Yes or No.",
    yes=" Yes",
    examples=(
        (
            "When did the canal open?",
            ("Ships pay a toll by weight.", "After ten years of digging, the canal opened in 1869."),
            "the canal opened in 1869",
            "The canal opened in 1869.",
        ),
        ("How deep is the lake?", ("The lake freezes in winter.", "Two rivers feed it."), "", ""),
        (
            "What tissue moves water up a plant?",
            ("In most plants, water is carried upwards by the xylem.", "Leaves lose water by day."),
            "water is carried upwards by the xylem",
            "The xylem moves water up a plant.",
        ),
    ),
)
_CHINESE = Wording(
    question="问题：",
    because="依据：",
    answer="回答：",
    none="没有",
    not_found="我在文档里没有找到答案。",
    nearest="我没有找到明确的答案，最接近的是这一句。",
    brief="根据段落回答。",
    drafting="根据段落回答。先写“依据：”，引用能证明答案的原文；另起一行写“回答：”和一句简短的话。"
    "如果段落里没有答案，只写“没有”。",
    reading="根据段落，用一句简短的话回答问题。如果段落里没有答案，就直说。",
    knowing="用一句简短的话回答问题。",
    reflecting="\n这个依据是否支持回答？",
    yes_or_no="请答“是”或“否”。",
    yes="是",
    examples=(
        (
            "运河是哪一年通航的？",
            ("船只按重量缴费。", "经过十年开挖，运河于1869年通航。"),
            "运河于1869年通航",
            "运河是1869年通航的。",
        ),
        ("这个湖有多深？", ("湖面冬天会结冰。", "有两条河流入湖中。"), "", ""),
    ),
)
WORDINGS = {"en": _ENGLISH, "zh": _CHINESE}
