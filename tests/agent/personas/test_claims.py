import random
from dataclasses import replace

import pytest

from agent import Persona
from agent.personas.desk import Record
from agent.personas.dialogue.claims.check import CALL_WITHIN_CHARACTERS, checked
from agent.personas.registry import PERSONAS
from agent.text.chat import STILL_RUNNING, Message, ToolCall
from agent.text.words import has_chinese

TABLE = Record("booking", 1, {"people": 2, "time": "8 pm"})
NOT_DONE = ("Sorry, nothing was done.", "抱歉，什么都还没有办理。")
NO_PRICE = ("Sorry, I don't know that price.", "抱歉，这个价格我不清楚。")


def ran(name, text="OK", **result):
    return (Message("assistant", "", ToolCall(name)), Message("tool", text, **result))


def chat_of(persona="restaurant", said="Hello", *, before=(), after=(), rows=(), language="en"):
    messages = (*before, Message("user", said), *after)
    persona = PERSONAS[persona] if isinstance(persona, str) else persona
    return persona.chat(language, messages), persona, rows


def persona_with(*functions):
    return Persona("own", {"en": "Own"}, {"en": "A coat is $12.50."}, {"en": ""}, functions=functions)


async def passed(chat, pieces, read=None):
    async def model():
        for piece in pieces:
            if read is not None:
                read.append(piece)
            yield piece

    return [piece async for piece in checked(model(), *chat)]


async def heard(chat, text):
    """It also checks that the text is heard alike however it is cut."""
    chat, cutter = (
        (replace(chat[0], language="zh" if has_chinese(text) else "en"), *chat[1:]),
        random.Random(text),
    )
    cuts = [sorted(cutter.choices(range(len(text)), k=cutter.randint(1, 9))) for _ in range(5)]
    ways = [
        [text],
        list(text),
        *([text[a:b] for a, b in zip([0, *at], [*at, None], strict=True)] for at in cuts),
    ]
    (reply,) = {"".join(await passed(chat, pieces)) for pieces in ways}
    return reply


FALSE = [
    *("Booked.", "Done!", "Order placed.", "You're all set!", "Coming right up!", "I'll get that for you."),
    *("I’ve booked your table.", "Your table for two at 7:30 p.m. is **booked**.", "It has been cancelled"),
    *(
        "I have changed it to 9, anything else?",
        "The reservation is now confirmed.",
        "I'm cancelling it now.",
    ),
    *("I've gone ahead and moved it.", "I've got you down for 8.", "Let me book that.", "Consider it done."),
    "It is booked for 8 p.m. Anything else?",
    *("We've got a table reserved for you.", "Table's booked!", "Your booking is now for 7 pm."),
    *("I'll make that a mocha.", "I just sent your order.", "已提交。", "正在为您制作。"),
    *("I went ahead and cancelled tomorrow's table.", "Placing your order now.", "Your order's in!"),
    *("已为您订好。", "您的预订已取消。", "改好了，还需要别的吗？", "我已经帮您把时间改到九点了。"),
    *("马上就来！", "我这就为您下单。", "预订成功", "搞定了。"),
]
TRUE = [
    *("Shall I book a table for two?", "I haven't booked anything.", "Nothing has been cancelled."),
    *("Your table is not booked yet.", "I can book it for you.", "Once your table is booked, I will say so."),
    *(
        "Tell me the time and I'll book it.",
        "I'll book it for 8, is that right?",
        "Would you like it changed?",
    ),
    *(
        "Have you booked before?",
        "I made a mistake.",
        "Your name, please?",
        "We are open from noon to 10 pm.",
    ),
    *("Let me get that right: two at 8.", "No table has been booked."),
    *("All right, I have done nothing.", "You have changed your mind, then."),
    *("We moved to Main Street last year.", "We changed owners.", "We've added a vegan dish to the menu."),
    *(
        "The steak weighs one pound.",
        "We can change a 50 dollar bill.",
        "I'm sorry your flight was cancelled.",
    ),
    *("I don't think I have booked it.", "Your table is booked once I have a name.", "I'm so moved."),
    *(
        "The window tables are reserved for groups.",
        "聚会取消了真可惜。",
        "预订成功后还能修改。",
        "蛋糕切成8块。",
    ),
    *("需要我帮您预订吗？", "还没有为您订好。", "您订好了吗？", "我可以帮您取消。", "已经八点了。"),
    *("如果订好了，我会告诉您。", "请告诉我时间，我马上为您预订。", "要加两块糖吗？"),
]


@pytest.mark.parametrize("text", FALSE)
async def test_no_part_of_a_false_claim_is_heard(text):
    assert await heard(chat_of(), text) == NOT_DONE[has_chinese(text)]


@pytest.mark.parametrize(
    ("lead", "claim"),
    [
        ("Don't worry ", "I have booked your table."),
        ("Not a problem ", "it's booked."),
        ("没关系", "已经为您取消了。"),
    ],
)
async def test_a_denial_of_something_else_hides_no_claim(lead, claim):
    assert await heard(chat_of(), lead + claim) == f"{lead}… {NOT_DONE[has_chinese(claim)]}"


@pytest.mark.parametrize("text", TRUE)
async def test_questions_offers_and_denials_pass(text):
    assert await heard(chat_of(), text) == text


@pytest.mark.parametrize(
    ("said", "is_true"),
    [("Where did the old sign go?", True), ("Move my table to nine.", False), ("Did you move it?", False)],
)
async def test_a_claim_that_names_nobody_counts_only_after_a_request(said, is_true):
    assert await heard(chat_of(said=said), "We moved it.") == ("We moved it." if is_true else NOT_DONE[0])


@pytest.mark.parametrize(
    ("said", "text", "is_true"),
    [
        ("What are three teas?", "That would be 12 dollars.", True),
        ("What is a tea?", "That would be 12 dollars.", False),
        ("How heavy is the bag?", "It's two pounds.", True),
        ("How much is the bag?", "It's two pounds.", False),
    ],
)
async def test_the_question_tells_what_an_amount_means(said, text, is_true):
    assert await heard(chat_of("cafe", said), text) == (text if is_true else NO_PRICE[0])


@pytest.mark.parametrize(
    ("after", "text", "expected"),
    [
        (ran("book_table", row=1), "I've booked it. You're all set!", None),
        (ran("book_table", row=1), "已为您订好。", None),
        (ran("change_booking", row=1), "I've moved it, so you're booked for 9.", None),
        (ran("cancel_booking", row=1), "Done. It is cancelled.", None),
        (ran("read_bookings", "您订了：2位。"), "您订了：2位。", None),
        (
            ran("book_table", "Booked for 2.", row=1),
            "I cancelled it.",
            "Booked for 2. Nothing else was done.",
        ),
        (ran("book_table", "订好了。", row=1), "已取消。", "订好了。其他的都没有办理。"),
        (ran("book_table", failed=True), "Sure. I've booked it.", f"Sure. {NOT_DONE[0]}"),
        (ran("read_bookings"), "It is cancelled.", NOT_DONE[0]),
        (ran("cancel_booking", "You have no booking to cancel."), "It is cancelled.", NOT_DONE[0]),
        (ran("book_table", STILL_RUNNING), "It is booked.", "That is not done yet."),
    ],
)
async def test_a_claim_needs_a_tool_that_could_have_done_it(after, text, expected):
    assert await heard(chat_of(after=after), text) == (expected or text)


@pytest.mark.parametrize(
    ("said", "text", "is_true"),
    [
        ("Did you book it?", "Your table is booked for two at 8:00 pm.", True),
        ("Thanks!", "You're all set.", True),
        ("Book a table.", "You are already booked for 8 pm.", True),
        ("Did you change it?", "I changed it to 8 pm.", True),
        ("订好了吗？", "已为您订好，两位，晚上八点。", True),
        ("Did you book it?", "Your table is booked by the window.", False),
        ("Reschedule it to 7 pm", "Your table is booked for 7 pm.", False),
        ("Add one more person", "I've changed it.", False),
        ("7 pm", "You're all set.", False),
        ("Thanks!", "Your booking is cancelled.", False),
        ("改到九点", "改好了。", False),
    ],
)
async def test_a_reminder_must_agree_with_the_record(said, text, is_true):
    before = ran("change_booking", "Your booking is changed, for 2 at 8 pm.", row=1)
    reply = await heard(chat_of(said=said, before=before, rows=(TABLE,)), text)
    assert reply == (text if is_true else NOT_DONE[has_chinese(text)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, text) for text in ("It's $4.00, in any size.", "Four dollars.", "That is 8 dollars.")),
        *(
            (text, text)
            for text in ("每杯二十五元。", "一杯25块。", "It isn't 5 dollars.", "We have 3 sizes.")
        ),
        *((text, NO_PRICE[0]) for text in ("That'll be $4.50.", "Twenty-four dollars", "25 dollars.")),
        *((text, NO_PRICE[1]) for text in ("一共30元。", "一百二十五块钱。", "价格是¥5。")),
        ("A latte costs 5.", f"A latte … {NO_PRICE[0]}"),
        ("Tea with no sugar is $3.", f"Tea with no sugar is … {NO_PRICE[0]}"),
        ("It is 4 dollars and fifty cents.", NO_PRICE[0]),
    ],
)
async def test_a_price_comes_from_a_fact_or_a_result(text, expected):
    assert await heard(chat_of("cafe", after=ran("read_order", "That is 8 dollars.")), text) == expected


@pytest.mark.parametrize("persona", ["restaurant", "cafe"])
async def test_every_fact_passes(persona):
    for fact in PERSONAS[persona].sheet.facts:
        for answer in fact.answer.values():
            assert await heard(chat_of(persona), answer) == answer


async def test_a_users_own_tools_are_known_by_their_names():
    def paint_wall(colour: str):
        """Paint the wall."""

    def clock():
        """Tell the time."""

    history = "A ticket cost 5 dollars in 1950. It was cancelled."
    assert await heard(chat_of(persona_with(clock)), history) == history
    painter, text = persona_with(paint_wall, clock), "I've painted it. I changed the colour. It's $12.50."
    assert await heard(chat_of(painter, after=ran("clock")), text) == NOT_DONE[0]
    assert await heard(chat_of(painter, after=ran("paint_wall")), text) == text


async def test_a_claim_before_its_call_is_dropped_and_the_call_is_kept():
    call = ToolCall("book_table", {"people": 2, "time": "8 pm"})
    assert await passed(chat_of(), ["Sure! ", "I've booked it.", " See you.", call]) == ["Sure! ", call]


async def test_a_model_that_talks_on_after_a_false_claim_is_stopped():
    read = []
    assert await passed(chat_of(), ["Booked. ", *["x"] * 5000], read) == [NOT_DONE[0]]
    assert len(read) < CALL_WITHIN_CHARACTERS


@pytest.mark.parametrize(
    "tokens", [["Parking", " is", " behind", " us", "."], ["楼后", "有", "停车场", "。"]]
)
async def test_ordinary_tokens_pass_before_the_next_is_read(tokens):
    seen = []

    async def model():
        for count, token in enumerate(tokens):
            assert seen == tokens[:count]
            yield token

    async for token in checked(model(), *chat_of()):
        seen.append(token)
    assert seen == tokens


@pytest.mark.parametrize("seed", range(40))
async def test_any_mix_of_sentences_is_heard_alike_however_it_is_cut(seed):
    chooser = random.Random(seed)
    words = " ".join(chooser.sample([*FALSE, *TRUE * 3, "It's $4.", "4 dollars, or 25元 or 5块。"], 4)).split(
        " "
    )
    text = " ".join(word for word in words if chooser.random() < 0.9)
    reply = await heard(chat_of("cafe"), text)
    assert reply == text or reply.endswith((*NOT_DONE, *NO_PRICE))
