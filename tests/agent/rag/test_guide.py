"""The guide answers the questions that the page suggests, and a visitor's first. With the real models."""

import pytest

from agent.documents.files import read_document
from agent.documents.index import Index
from agent.engines.protocols import Chat, Job
from agent.personas.librarian import PERSONA
from agent.rag.librarian import Librarian
from agent.text.chat import Message
from specdemo.documents import guide

# Words that the answer to each suggested question must have, in the same order.
RIGHT = {
    "en": [
        "when the wait has passed",
        "only after the wait",
        "the length of the wait",
        "a hidden reply",
        "when you say more words",
    ],
    "zh": ["等待结束并且", "等待结束后才开始", "一次等待的时间", "隐藏回复", "继续说话时"],
}
FIRST_VISIT = {
    "en": {
        "What is speculative generation?": "before the agent is sure",
        "Do I need an API key?": "do not need",
    },
    "zh": {"什么是推测生成？": "先写回复", "需要 API 密钥吗？": "不需要"},
}


@pytest.mark.parametrize("language", guide.SUGGESTED)
async def test_each_suggested_question_is_answered(rag, language):
    name = guide.name_in(language)
    with (guide.FOLDER / name).open("rb") as file:
        passages = read_document(name, file)
    librarian = Librarian(rag, Index(passages, [rag.embedder.embed(p.with_title) for p in passages]))
    questions = [question for group in guide.SUGGESTED[language] for question in group]
    questions[0] = PERSONA.try_saying[language]  # the same question, with a pause in it
    messages = []
    for question, right in [*zip(questions, RIGHT[language], strict=True), *FIRST_VISIT[language].items()]:
        messages.append(Message("user", question))
        pieces = librarian.generate(Chat(tuple(messages), language=language), Job())
        answer = "".join([piece async for piece in pieces])
        assert right in answer.lower(), question
        messages.append(Message("assistant", answer))
