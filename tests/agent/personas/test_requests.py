"""From the user's words to calls, questions and facts, in the restaurant and the café."""

import pytest

from agent.personas.desk import MemoryRecords

pytestmark = pytest.mark.usefixtures("new_years_eve")
TOMORROW = "2027-01-01"
FOUR_AT_EIGHT = {"people": 4, "time": "8 pm"}


@pytest.mark.parametrize(
    ("turns", "booking"),
    [
        (
            ["Book a table for two at 8 p.m. by the window."],
            {"people": 2, "time": "8 pm", "seating": "window"},
        ),
        (["book a table for two at eight p m"], {"people": 2, "time": "8 pm"}),
        (["a table for six at seven forty five p m"], {"people": 6, "time": "7:45 pm"}),
        (["a table at one oh five p m for three"], {"people": 3, "time": "1:05 pm"}),
        (["Book a table for two at 8pm. No, make it four."], {"people": 4, "time": "8 pm"}),
        (
            ["A table for two, no, three, at half past seven tonight"],
            {"people": 3, "time": "7:30 pm", "day": "2026-12-31"},
        ),
        (["Reserve for 7:30, six people, not outside."], {"people": 6, "time": "7:30 pm"}),
        (["Can I book a table?", "Two.", "Eight."], {"people": 2, "time": "8 pm"}),
        (["A table for two", "Where can I park?", "At 19:15."], {"people": 2, "time": "7:15 pm"}),
        (["A table for two at noon", "Actually, make it five."], {"people": 5, "time": "12 pm"}),
        (["A table for two at 8 pm", "No, four people."], {"people": 4, "time": "8 pm"}),
        (["A table for two at 8 pm", "Move my table to 9 pm."], {"people": 2, "time": "9 pm"}),
        (["A table for two at 8 pm", "Don't cancel it."], {"people": 2, "time": "8 pm"}),
        (["A table for two at 8 pm", "Is my table for two at 8 pm booked?"], {"people": 2, "time": "8 pm"}),
        (["A table for two at 8 pm", "Great, for two at 8 pm, thanks."], {"people": 2, "time": "8 pm"}),
        (["A table for two at 8 pm", "Please cancel my table."], None),
        (["Book a table for two at 8 pm, no, cancel that."], None),
        (["Book a table for two", "Never mind.", "At 8 pm"], None),
        (["Book a table for two"], None),
        (["Book a table for four tonight"], None),
        (["Book a table for two", "Hold on one second."], None),
        (["Book a table at 8 pm", "One moment please."], None),
        (["订两个人的位子，安静一点的"], None),
        (["Is there a table for two at 8 pm?"], None),
        (["Is there a table for two at 8 pm?", "Yes please."], {"people": 2, "time": "8 pm"}),
        (["A table for 90 at 8 pm", "Sorry, for nine."], {"people": 9, "time": "8 pm"}),
        (["订两位，七点零五分"], {"people": 2, "time": "7:05 pm"}),
        (
            ["Book for two adults and two children at 6 pm, away from the window"],
            {"people": 4, "time": "6 pm"},
        ),
    ],
)
async def test_bookings(talk, turns, booking):
    records, _ = await talk("restaurant", *turns)
    assert records == ([booking] if booking else [])


@pytest.mark.parametrize(
    ("turns", "change"),
    [
        *[
            ([turn], {})
            for turn in (
                *("Can I cancel later if I need to?", "I won't need to cancel.", "可以取消吗？", "改晚一点"),
                *("Great, a table for two at 8 pm, thank you.", "Actually we'll be 10 minutes late."),
                *("Could you move it by 15 minutes?", "Actually, can I park outside?"),
            )
        ],
        (["Can I cancel for free?", "No.", "Yes, I see."], {}),
        (["Can I cancel my booking?", "Yes."], None),
        (["I have a reservation, I need to cancel it."], None),
        (["我想把订的桌子取消"], None),
        (["Great, thanks for the table.", "Cancel my booking."], None),
        (["About my reservation, change it to 9 pm."], {"time": "9 pm"}),
        (["我的预订要改成晚上九点"], {"time": "9 pm"}),
        (["No, for four at 9 pm."], {"people": 4, "time": "9 pm"}),
        (["Sorry, I meant for four at 8 pm."], {"people": 4}),
        (["I'd like to change the time.", "Nine."], {"time": "9 pm"}),
    ],
)
async def test_what_follows_a_booking(talk, turns, change):
    records, _ = await talk("restaurant", "Book a table for two at 8 pm.", *turns)
    assert records == ([] if change is None else [{"people": 2, "time": "8 pm"} | change])


@pytest.mark.parametrize(
    ("turns", "orders"),
    [
        *[
            ([turn], [])
            for turn in (
                *("Thanks, I love coffee.", "Can I ask how much a latte is?", "I can't drink coffee."),
                *("拿铁好喝吗？", "这杯拿铁很好喝，谢谢", "我不喝咖啡"),
                *("How much is a latte?", "Do you have tea?", "I don't want a latte", "Thanks"),
            )
        ],
        *[
            ([turn], [{"drink": "latte"}])
            for turn in ("A latte, please.", "I want a latte with no milk or sugar", "我要拿铁，不要放糖")
        ],
        (["I want a latte, sugar free"], [{"drink": "latte"}]),
        (["A latte.", "Actually make that a small latte."], [{"drink": "latte", "size": "small"}]),
        (["A latte.", "No, I said a mocha."], [{"drink": "mocha"}]),
        (["A latte.", "With soy milk."], [{"drink": "latte", "milk": "soy milk"}]),
        (["A latte.", "Another latte."], [{"drink": "latte"}] * 2),
        (["A latte.", "Cancel my order."], []),
    ],
)
async def test_what_is_and_is_not_an_order(talk, turns, orders):
    assert (await talk("cafe", *turns))[0] == orders


async def test_chinese_bookings_and_orders(talk):
    assert (await talk("restaurant", "帮我订一张两人桌。")) == ([], "请问几点？")
    records, line = await talk("restaurant", "订一张两人桌，晚上八点半，靠窗。不，改成四位。")
    assert records == [{"people": 4, "time": "8:30 pm", "seating": "window"}]
    assert line == "订好了，4位，晚上8点30分，靠窗。"
    records, _ = await talk("cafe", "来一杯大杯拿铁，加豆奶，不加糖。")
    assert records == [{"drink": "latte", "size": "large", "milk": "soy milk"}]


async def test_an_invalid_argument_books_nothing_and_says_why(talk):
    records, line = await talk("restaurant", "A table for 90 at 8 pm")
    assert (records, line) == ([], "Sorry, the people must be a number from 1 to 20. For how many people?")


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("A medium roast capuccino", {"drink": "cappuccino", "roast": "medium roast"}),
        ("A medium, medium-roast mocha", {"drink": "mocha", "size": "medium", "roast": "medium roast"}),
        (
            "12-ounce tea with a bit of brown sugar",
            {"drink": "tea", "size": "twelve ounce", "sugar": "a bit of brown sugar"},
        ),
        ("A small, sorry, large latte", {"drink": "latte", "size": "large"}),
        ("A large tea, wait, make that a small coffee", {"drink": "coffee", "size": "small"}),
        ("A decaf iced latte to go", {"drink": "latte", "decaf": True, "iced": True, "to_go": True}),
        ("一杯热美式，带走", {"drink": "americano", "to_go": True}),
        ("Brue a small mocha", {"drink": "mocha", "size": "small"}),
    ],
)
async def test_an_orders_details(talk, text, order):
    assert (await talk("cafe", text))[0] == [order]


@pytest.mark.parametrize(
    ("turns", "booking"),
    [
        (
            ["A table for me and my wife tomorrow at 7, the name is O'Brien"],
            {"people": 2, "time": "7 pm", "day": TOMORROW, "name": "O'Brien"},
        ),
        (["Hi, I'm Sarah, a table for 4 for 8", "Yes"], FOUR_AT_EIGHT | {"name": "Sarah"}),
        (["A table for four next week", "Tomorrow", "8"], FOUR_AT_EIGHT | {"day": TOMORROW}),
        (["A table for four at 7 or 8 pm", "8"], FOUR_AT_EIGHT),
        (["Book for four at 3 am", "8 then"], FOUR_AT_EIGHT),
        (["Book for four at 8 pm this weekend"], None),
        (["I was there at 8 pm with 4 people and the service was bad"], None),
        (
            ["我想订明天晚上七点一刻，我和我太太，我姓陈"],
            {"people": 2, "time": "7:15 pm", "day": TOMORROW, "name": "陈"},
        ),
        (["订位，两个大人两个小孩", "晚上八点"], FOUR_AT_EIGHT),
        (["table for five no four people at eight"], FOUR_AT_EIGHT),
        (["A table for four at 8 pm, one of us is in a wheelchair", "Yes"], FOUR_AT_EIGHT),
        (["Reserve for three people, oh wait, four, at 20:00 hours"], FOUR_AT_EIGHT),
        (["Book for a single person at 8 pm"], {"people": 1, "time": "8 pm"}),
        (["Book a table for four at 8 pm, maybe 9"], None),
        (["Book a taxi for four at 8 pm"], None),
        (["Book two tables for four at 8 pm"], None),
        (["A table for four on Friday and Saturday at 8 pm"], None),
        (["I don't want to book yet, just wondering if 8 pm is busy for four"], None),
        (["订四位，凌晨三点"], None),
        (["订四位，周末晚上八点"], None),
    ],
)
async def test_days_names_parties_and_opening_hours(talk, turns, booking):
    assert (await talk("restaurant", *turns))[0] == ([booking] if booking else [])


@pytest.mark.parametrize(
    ("turns", "change"),
    [
        *[
            ([turn], {"time": "9 pm"})
            for turn in (
                "Move it to 9.",
                "9 pm instead of 8 pm.",
                "From 8 to 9, please",
                "An hour later?",
                "八点改成九点",
                "推迟一个小时",
            )
        ],
        *[
            ([turn], {"people": 6})
            for turn in ("Make it six people.", "My brother and his wife are joining us", "再加两个人")
        ],
        *[([turn], {"people": 3}) for turn in ("One of us has dropped out", "少一个人")],
        *[([turn], {"day": TOMORROW}) for turn in ("Could we do tomorrow instead?", "改到明天吧")],
        *[([turn], {"seating": None}) for turn in ("Cancel the window seat.", "不要靠窗了")],
        *[
            ([turn], {})
            for turn in (
                "Change it to 9.",
                "Please don't move it to 9",
                "I do not wish to cancel.",
                "Cancel the 6 pm booking",
                "Move it to 11 pm",
                "We can't come any more",
                "我不要取消",
                "我们去不了了",
            )
        ],
        (["Change it to 9.", "Yes."], {"time": "9 pm"}),
        (["Two more people, so six in total", "Yes."], {"people": 6}),
        (["We can't come any more", "Yes."], None),
        (["我们去不了了", "是的"], None),
    ],
)
async def test_changes_as_people_make_them(talk, turns, change):
    rows, _ = await talk("restaurant", "A window table for four at 8 pm.", *turns)
    changed = FOUR_AT_EIGHT | {"seating": "window"} | (change or {})
    assert rows == ([] if change is None else [{name: value for name, value in changed.items() if value}])


@pytest.mark.parametrize(
    ("turns", "times"),
    [
        (["Cancel the 8 pm booking."], ["6 pm"]),
        (["Get rid of the earlier one."], ["8 pm"]),
        (["Cancel my booking."], ["8 pm", "6 pm"]),
        (["Cancel my booking.", "The one for four."], ["6 pm"]),
        (["Cancel both bookings."], []),
        (["Change the first one to 9:30."], ["9:30 pm", "6 pm"]),
        (["Move my booking to 7", "The second."], ["8 pm", "7 pm"]),
        (["Cancel everything except the 6 pm", "Yes."], ["6 pm"]),
        (["Cancel the first one and book for two at 5 pm"], ["6 pm", "5 pm"]),
        (["除了六点的都取消", "好"], ["6 pm"]),
        (["把八点的取消"], ["6 pm"]),
        (["把八点的改到九点"], ["9 pm", "6 pm"]),
    ],
)
async def test_the_right_row_among_several(talk, turns, times):
    rows, _ = await talk("restaurant", "A table for four at 8 pm.", "Book another for two at 6 pm.", *turns)
    assert [row["time"] for row in rows] == times


async def test_a_row_of_the_last_release_can_be_read_and_changed(talk):
    records = MemoryRecords()
    records.add("booking", {"people": 2, "time": "8:00"})
    assert (await talk("restaurant", "What did I book?", records=records))[
        1
    ] == "You have a table for 2 at 8:00."
    rows, _ = await talk("restaurant", "Push my 8 pm booking back half an hour", records=records)
    assert rows == [{"people": 2, "time": "8:30 pm"}]


LATTE, TEA = {"drink": "latte"}, {"drink": "tea"}


@pytest.mark.parametrize(
    ("turns", "orders", "said"),
    [
        (["Two lattes and a tea", "What do I owe?"], [LATTE | {"quantity": 2}, TEA], "12 dollars"),
        (["A latte and a latte"], [LATTE | {"quantity": 2}], "2 lattes"),
        (["Two lattes, one with soy milk"], [LATTE | {"milk": "soy milk"}, LATTE], "soy milk"),
        (["A latte with no milk and a tea"], [LATTE, TEA], "one tea"),
        (["Three teas", "Cancel one of them"], [TEA | {"quantity": 2}], "2 teas"),
        (["Two teas", "Make one of them large"], [TEA, TEA | {"size": "large"}], "large tea"),
        (["A latte and a tea", "Make it large"], [LATTE, TEA], "Which do you mean"),
        (["A latte and a tea", "Swap the latte for a mocha"], [{"drink": "mocha"}, TEA], "mocha"),
        (["A latte and a tea", "Cancel my order"], [], "cancelled"),
        (["A latte with sugar", "Actually no sugar"], [LATTE], "one latte."),
        (["A latte", "The same again"], [LATTE, LATTE], "one latte"),
        (["A tea and a scone"], [], "understand “scone”. Shall I order one tea?"),
        (["A tea and two large hot chocolates", "Yes"], [TEA], "one tea"),
        (["can i get to lattes"], [], "How many"),
        (["Three teas", "Take one off"], [TEA | {"quantity": 2}], "2 teas"),
        (["A tea", "Cancel it", "No, keep it"], [], "ordered nothing"),
        (["A turmeric latte"], [], "understand “turmeric”"),
        (["My friend had an espresso yesterday, and I'd like a latte", "Yes"], [LATTE], "one latte"),
        (["What's the password for the internet?"], [], "don't know"),
        (["What does a tea cost?"], [], "4 dollars"),
        (["两杯拿铁和一杯茶", "一共多少钱"], [LATTE | {"quantity": 2}, TEA], "75元"),
        (["两杯拿铁和一杯茶", "取消拿铁"], [TEA], "已取消"),
        (["一杯拿铁加糖", "去掉糖"], [LATTE], "改好了"),
        (["来一杯珍珠奶茶"], [], "“珍珠奶”我没有听懂"),
        (["你们的地址是什么？"], [], "不清楚"),
    ],
)
async def test_orders_as_people_make_them(talk, turns, orders, said):
    rows, line = await talk("cafe", *turns)
    assert rows == orders
    assert said in line


async def test_the_total_leaves_out_an_earlier_conversations_orders(talk):
    records = MemoryRecords()
    records.add("order", LATTE)
    assert "That is 4 dollars" in (await talk("cafe", "A tea", "What's the total?", records=records))[1]


async def test_a_question_beside_a_request_is_answered_too(talk):
    rows, line = await talk("restaurant", "A table for four at 8 pm. Is there parking?")
    assert rows == [FOUR_AT_EIGHT] and "behind the building" in line
