"""What the librarian answers with no search. No model is needed."""

from types import SimpleNamespace

import pytest

from agent.documents.passages import Passage
from agent.engines.protocols import Chat, Job
from agent.rag.librarian import Librarian
from agent.rag.small_talk import small_talk
from agent.text.chat import Message

PASSAGES = [Passage("a.pdf", "Physics › Exam, p. 3", "Soon."), Passage("{b}.txt", "", "Later.")]
BEFORE = (Message("user", "Who wrote Hamlet?"), Message("assistant", "Shakespeare."))


@pytest.mark.parametrize(
    ("said", "language", "reply"),
    [
        ("What documents do you have?", "en", "I have a.pdf, {b}.txt. Ask me about Exam."),
        ("What can I ask you?", "en", "I am the librarian. I answer questions from a.pdf, {b}.txt."),
        ("Um, hello there", "en", "Hello!"),
        ("OK, thanks a lot!", "en", "You are welcome."),
        ("Thanks, bye", "en", "Goodbye."),
        ("What time is it?", "en", "I have no clock"),
        ("Sorry, could you say that again?", "en", "Shakespeare."),
        ("你有哪些文檔？", "zh", "我有这些文档：a.pdf、{b}.txt。"),
        ("好的，谢谢", "zh", "不客气。"),
    ],
)
async def test_small_talk_is_answered_with_no_search(said, language, reply):
    librarian = Librarian(None, SimpleNamespace(passages=PASSAGES))
    pieces = librarian.generate(Chat((*BEFORE, Message("user", said)), language=language), Job())
    assert "".join([piece async for piece in pieces]).startswith(reply)


@pytest.mark.parametrize(
    "said",
    [
        "Thanks, and when is the exam?",
        "Which documents do I need for a visa?",
        "What files can I upload?",
        "And what time is it?",
        "Why?",
        "文件是什么？",
        "可以上传什么文件？",
        "你好，考试在哪里？",
    ],
)
def test_a_question_about_the_documents_is_not_small_talk(said):
    assert small_talk([*BEFORE, Message("user", said)], PASSAGES, "en") is None


@pytest.mark.parametrize(
    ("count", "reply"), [(0, "I have no documents yet."), (7, "I have 0, 1, 2, 3, 4 and 2 more.")]
)
def test_a_list_of_documents_is_short_enough_to_hear(count, reply):
    passages = [Passage(str(number), "", "Text.") for number in range(count)]
    assert small_talk([Message("user", "List your files")], passages, "en") == reply
