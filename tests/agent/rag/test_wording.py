"""How a question is resolved and a reply is put together. No model is needed."""

import pytest

from agent.rag.follow_ups import standalone
from agent.rag.quoting import quote_around, spoken, whole_words
from agent.text.chat import Message

EXAM = "Where is the final exam held?"


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        (["WHERE IS THE... EXAM"], "Where is the exam?"),
        (["um, where is the final. exam held."], EXAM),
        (["What is Huffman coding?", "A code.", "And who invented it?"], "Who invented Huffman coding?"),
        (
            ["How does the pump work?", "", "who sells it", "", "What is its price?"],
            "What is the pump's price?",
        ),
        (["Who invented the telephone?", "Bell. He did.", "Where was he born?"], "Where was Bell born?"),
        ([EXAM, "Here.", "And when?"], "When is the final exam held?"),
        ([EXAM, "Here.", "What about the lecture?"], "Where is the lecture held?"),
        (["What do patents protect?", "Ideas.", "And trademarks?"], "What do trademarks protect?"),
        ([EXAM, "Here.", "When is the report due?"], "When is the report due?"),
        ([EXAM, "Here.", "How long does it take to walk?"], "How long does it take to walk?"),
        ([EXAM, "Here.", "Where did Tesla build his laboratory?"], "Where did Tesla build his laboratory?"),
        (["Who teaches it?", "Dr. Lee. Ask Dr. Lee.", "What are her hours?"], "What are Dr. Lee's hours?"),
        (["Who marks essays?", "Essays go to Ann Lee.", "Where is she?"], "Where is Ann Lee?"),
        (["What is Dr. Lee's email?", "None.", "Where is her office?"], "Where is Dr. Lee's office?"),
        ([EXAM, "Here.", "Thanks!", "You are welcome.", "How long is it?"], "How long is the final exam?"),
        ([EXAM, "Here.", "Is it hard?", "No.", "Who marks it?"], "Who marks the final exam?"),
        ([EXAM, "Here.", "And what time is it?"], "What time is the final exam?"),
        (["Hi, can you tell me where the, um, final exam is held, please?"], EXAM),
        (["I was wondering if you could tell me what room the exam is in"], "What room is the exam in?"),
        (["Do you know whether calculators are allowed?"], "Are calculators allowed?"),
        (["Tell me about Huffman coding."], "What is Huffman coding?"),
        (["Can you bring a calculator?"], "Can you bring a calculator?"),
        (["嗯，你能告诉我考试在哪里吗？"], "考试在哪里？"),
        (["期末考试在哪里举行？", "礼堂。", "那它有多长？"], "期末考试有多长？"),
        (["期末考试在哪里举行？", "礼堂。", "那讲座呢？"], "讲座在哪里举行？"),
        (["期末考试在哪里举行？", "礼堂。", "图书馆几点开门？"], "图书馆几点开门？"),
    ],
)
def test_a_question_is_tidied_and_made_to_stand_alone(said, asked):
    messages = [Message(("user", "assistant")[place % 2], text) for place, text in enumerate(said)]
    assert standalone([Message("system", "Answer."), *messages]) == asked


LONG = (
    "The canal opened in 1869, "
    + "after many hard years (of sand, heat and fever) of work by hand, " * 2
    + "at last."
)
ENDLESS = "It opened in 1869 " + "and then it grew " * 10 + "again."


@pytest.mark.parametrize(
    ("question", "text", "pointed_at", "reply"),
    [
        ("How many?", "Look. It has 1,200 queries. Yes.", "200", "1,200. It has 1,200 queries."),
        ("Who?", "Gale wrote the first proof.", "Gal", "Gale wrote the first proof."),
        ("Does it hurt?", "A cough does not hurt the draft.", "does not", "A cough does not hurt the draft."),
        ("When?", "Tools run after the turn ends.", "after the turn ends", "Tools run after the turn ends."),
        ("What?", "All of them protect new ideas.", "ideas", "Ideas. All of them protect new ideas."),
        ("What?", "Trade secrets", "secrets", "Trade secrets."),
        ("When?", LONG, "1869", "1869. " + LONG[: LONG.index("hand") + 4] + "."),
        ("Why?", LONG, "1869", "1869. " + LONG),
        ("When?", ENDLESS, "1869", "1869."),
        ("How did it start?", ENDLESS, "1869", "1869. " + ENDLESS),
    ],
)
def test_a_reply_is_the_answer_and_whole_clauses_of_its_sentence(question, text, pointed_at, reply):
    span = whole_words(text, start := text.index(pointed_at), start + len(pointed_at))
    quote = quote_around(text, span, question)
    assert spoken(question, text[slice(*span)], text[slice(*quote)]) == reply


def test_a_short_answer_that_only_repeats_the_question_is_left_out():
    quote = "The seminar meets every week in room 31 of the old building."
    assert spoken("Which room is the seminar in?", "in room", quote) == quote
