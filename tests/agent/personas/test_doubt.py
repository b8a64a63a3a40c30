"""The assistant says when it is not sure of a fact."""

from dataclasses import replace

import pytest

from agent.engines.protocols import Job, LanguageModel, ScoredText
from agent.personas.assistant import PERSONA
from agent.personas.dialogue.doubt import NOT_SURE, without_doubt
from agent.personas.dialogue.fact_questions import asks_for_a_fact
from agent.personas.dialogue.model import PersonaModel
from agent.text.chat import Message

QUESTION = Message("user", "Who wrote Middlemarch?")
UNLIKELY = [("Jane", -9), (" Austen.", 0)]


class Unscored(LanguageModel):
    """A scripted model, which keeps the last chat that it was given."""

    calls_tools = False

    def __init__(self, pieces):
        self.pieces = [ScoredText(*piece) for piece in pieces]

    async def prepare(self, chat, job):
        self.chat = chat

    async def generate(self, chat, job):
        for piece in self.pieces:
            yield piece.text


class Scored(Unscored):
    async def generate_scored(self, chat, job):
        self.chat = chat
        for piece in self.pieces:
            yield piece


async def reply(llm, *messages, persona=PERSONA, language="en", **options):
    """The text, and the details of its `confidence` trace."""
    traces = {}
    chat = persona.chat(language, messages, **options)
    pieces = PersonaModel(llm, persona).generate(chat, Job(trace=traces.__setitem__))
    return "".join([piece async for piece in pieces]), traces.get("confidence")


async def test_doubt_follows_an_unlikely_answer_and_is_logged():
    text, confidence = await reply(Scored(UNLIKELY), QUESTION)
    assert text == "Jane Austen. I'm not sure about that, though."
    assert confidence == {"log_probability": -9, "doubtful": True}


async def test_doubt_is_said_in_chinese():
    text, _ = await reply(Scored([("李白。", -9)]), Message("user", "谁写了红楼梦？"), language="zh")
    assert text == "李白。不过我不确定。"


async def test_only_the_first_sentence_is_scored():
    text, confidence = await reply(Scored([("Mr. Eliot", -0.25), (".", -0.25), (" Read it.", -9)]), QUESTION)
    assert text == "Mr. Eliot. Read it."
    assert confidence == {"log_probability": -0.5, "doubtful": False}


async def test_doubt_is_a_sentence_of_its_own_after_a_reply_that_was_cut_short():
    text, _ = await reply(Scored([("It was", -9)]), QUESTION)
    assert text == "It was…" + NOT_SURE["en"]


@pytest.mark.parametrize(
    ("llm", "said", "persona"),
    [
        (Unscored(UNLIKELY), QUESTION, PERSONA),
        (Scored(UNLIKELY), QUESTION, replace(PERSONA, admits_doubt=False)),
        (Scored(UNLIKELY), Message("user", "Which author should I read?"), PERSONA),
    ],
)
async def test_other_models_personas_and_sentences_get_no_doubt(llm, said, persona):
    assert await reply(llm, said, persona=persona) == ("Jane Austen.", None)


async def test_the_model_never_reads_the_added_sentence():
    llm = Scored(UNLIKELY)
    text, _ = await reply(llm, QUESTION)
    history = (QUESTION, Message("assistant", text), Message("user", "Who wrote Emma?"))
    await reply(llm, *history)
    assert llm.chat.messages[-2].text == "Jane Austen."
    await PersonaModel(llm, PERSONA).prepare(PERSONA.chat("en", history[:2]), Job())
    assert llm.chat.messages[-1].text == "Jane Austen."


@pytest.mark.parametrize(
    ("heard", "read"),
    [("Austen. I'm not", "Austen."), ("李白。不过我", "李白。"), ("It was Charles I", "It was Charles I")],
)
def test_nor_the_part_of_it_that_was_heard_before_an_interruption(heard, read):
    assert without_doubt(Message("assistant", heard)).text == read


def is_of_fact(turns):
    return asks_for_a_fact([Message("user", turn) for turn in turns.split(">")])


@pytest.mark.parametrize(
    "turns",
    [
        "when did world war I end",
        "Is a bat a bird",
        "The capital of Chad?",
        "Could you tell me who built the Louvre?",
        "Tell me about the Incas.",
        "I have a test tomorrow. What is osmosis?",
        "How do you say cat in French?",
        "Who wrote Emma?>And Ivanhoe?",
        "你知道长城有多长吗？",
    ],
)
def test_a_question_of_fact(turns):
    assert is_of_fact(turns)


@pytest.mark.parametrize(
    "turns",
    [
        "How was your weekend?",
        "Hey, what's up?",
        "Really?",
        "What a lovely day!",
        "That is how it goes.",
        "I just got back from Spain.",
        "Can you tell me a joke?",
        "How can I sleep better?",
        "What's a good name for a cat?",
        "What should I cook?>And for dessert?",
        "你喜欢什么颜色？",
    ],
)
def test_small_talk_and_advice(turns):
    assert not is_of_fact(turns)


async def test_the_real_model_doubts_what_it_cannot_know_alike_with_and_without_lookahead(engines):
    asked = Message("user", "Who was the mayor of Tartu in 1850?")
    plain, guessed = [await reply(engines.llm, asked, lookahead=on, max_tokens=20) for on in (False, True)]
    assert plain[0].endswith(NOT_SURE["en"])
    assert guessed == plain


async def test_the_real_model_has_no_doubt_of_a_plain_fact(engines):
    text, _ = await reply(engines.llm, Message("user", "What is the capital of France?"))
    assert text == "The capital of France is Paris."
