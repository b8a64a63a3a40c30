"""The assistant's sheet, clock and sums. None of them needs a model."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.personas import clock
from agent.personas.assistant import PERSONA
from agent.personas.desk import Desk, MemoryRecords
from agent.personas.dialogue.acts import ActReader, needs_embedder
from agent.personas.dialogue.deciding import decide
from agent.personas.sums.answers import answer_sum
from agent.text.chat import Message
from agent.text.words import has_chinese

READER = ActReader(PERSONA.tools, PERSONA.sheet)


def reply(turns, model_says="I see."):
    """The last reply: a text, a tool's name, or None for the model's. ">" separates the turns."""
    language = "zh" if has_chinese(turns) else "en"
    messages = list(PERSONA.opening(language))
    for turn in turns.split(">"):
        messages.append(Message("user", turn))
        decision = decide(messages, READER, language=language)
        text = decision and (decision.text or decision.calls[0].name)
        messages.append(Message("assistant", text or model_says))
    return text


def test_the_default_persona_needs_no_embedder():
    assert not needs_embedder(PERSONA.tools, PERSONA.sheet)


@pytest.mark.parametrize(
    ("turns", "result"),
    [
        ("two hundred and five plus one", "206"),
        ("What's a million divided by a thousand?", "1000"),
        ("twenty-one million three hundred thousand and two minus 2", "21,300,000"),
        ("one hundred and twenty thousand times 2", "240,000"),
        ("2.5 million plus 1,500", "2,501,500"),
        ("123456789 × 987654321", "121,932,631,112,635,269"),
        ("three point one four times two", "6.28"),
        ("0.1+0.2", "0.3"),
        ("minus five plus three", "minus 2"),
        ("2 + 3 * 4", "14"),
        ("(2+3)*4", "20"),
        ("two to the tenth power", "1024"),
        ("the cube root of minus 27", "minus 3"),
        ("What is the square root of 2?", "about 1.4142"),
        ("Add 3, 4 and 5.", "12"),
        ("add two hundred and three hundred", "500"),
        ("Subtract 4 from 10, please.", "6"),
        ("What do you get if you multiply six by nine?", "54"),
        ("12.5% of 64", "8"),
        ("80 plus 10 percent", "88"),
        ("20% off 50", "40"),
        ("two thirds of 90", "60"),
        ("Add 2 and 3, then multiply by 4.", "20"),
        ("1 divided by 3>times 3", "1"),
        ("6 times 7>Thanks.>What's that divided by 2?", "21"),
        ("6 times 7>And minus 2?>Add 8 to that.>Halve it.", "24"),
        ("6 times 7>minus 5 plus 3", "minus 2"),
    ],
)
def test_sums_are_exact(turns, result):
    assert reply(turns) == f"That is {result}."


@pytest.mark.parametrize(
    ("turns", "answer"),
    [
        ("一百二十乘以三是多少？", "等于360。"),
        ("帮我算一下两万三除以四", "等于5750。"),
        ("240的百分之十五是多少", "等于36。"),
        ("一点五万加一百零五", "等于15105。"),
        ("一亿两千万减十二点五", "等于119999987.5。"),
        ("二的十次方", "等于1024。"),
        ("负三点五加一", "等于负2.5。"),
        ("根号二", "约等于1.4142。"),
        ("七加五等于几？>再乘以三", "等于36。"),
        ("五除以零", "不能除以零"),
        ("5 divided by 0", "cannot divide by zero"),
        ("square root of minus 4", "real numbers"),
        ("9^9^9^9", "too many digits"),
        ("0.5 ^ 99999999", "too many digits"),
    ],
)
def test_sums_in_chinese_and_sums_with_no_answer(turns, answer):
    assert answer in reply(turns)


def test_a_sum_can_follow_the_one_number_in_the_models_reply():
    turns = "How many legs has an ant?>Double that."
    assert reply(turns, "An ant has six legs.") == "That is 12."
    assert reply(turns, "It has 6 legs and 2 antennae.") is None


PIECES = "9 0 .5 99999999 ^ * / - + ( ) % @ that of and then hundred point root squared 万 点 分之 根号 ٣ \0"


@given(
    st.lists(st.sampled_from([*PIECES.split(), " ", "square root of "]), max_size=60).map("".join) | st.text()
)
def test_no_text_breaks_the_sums(text):
    answer = answer_sum([Message("user", "1 + 1"), Message("user", text)], "en")
    assert answer is None or len(answer) < 70


@pytest.mark.parametrize(
    "turns",
    [
        "What's the weather like on Saturn?",
        "How does the weather affect sleep?",
        "What is the temperature in the Earth's core?",
        "What time did the Titanic sink?",
        "What day is Halloween?",
        "If I leave at 3 and drive for 2 hours, what time is it?",
        "Who wrote the book Emma?",
        "How do I make a cappuccino with milk?",
        "Which has more sugar, a large mocha or a small latte?",
        "Who won the 2018 World Cup?",
        "What do you call a group of crows?",
        "How do you learn a language quickly?",
        "What's the weather in Lima?>And what is its population?",
        "Why was that theory discarded by physicists?",
        "What is 9/11?",
        "1939-1945",
        "12/25/2024",
        "What is 50 percent?",
        "two times a day",
        "What is half of an apple?",
        "Double it.",
        "__import__('os').getcwd() + 1",
        "1+" * 5000 + "1",
        "火星上冷吗？",
        "茶有什么好处？",
        "十万个为什么",
    ],
    ids=lambda turns: turns[:40],
)
def test_other_sentences_go_to_the_model(turns):
    assert reply(turns) is None


@pytest.mark.parametrize(
    ("turns", "part"),
    [
        ("Will it snow in Chicago this weekend?", "no live data"),
        ("What's the weather in Lima?>And tomorrow?>What about Cusco?", "no live data"),
        ("What is the weather today?", "no live data"),
        ("Who won the football last night?", "no live data"),
        ("How much is a Tesla share today?", "no live data"),
        ("How bad is the traffic on the bridge?", "no live data"),
        ("What time is it in Berlin?", "not in other places"),
        ("Table for 5 tomorrow at 7.", "restaurant"),
        ("Could I get an iced latte?", "café"),
        ("Turn the bedroom lights off.", "can only talk"),
        ("Are you a person?", "specdemo"),
        ("What's speculative generation all about?", "discard"),
        ("Why are your replies so quick?", "draft"),
        ("What are all these bars on the screen?", "timeline"),
        ("Is that like speculative decoding?", "tokens"),
        ("Hello, what is this?", "specdemo"),
        ("Why was that draft thrown away?", "explain_discard"),
        ("How come the last one got discarded?", "explain_discard"),
        ("草稿为什么被丢弃了？", "explain_discard"),
        ("my name is dana>Tell me a joke.>What's my name?", "Your name is Dana."),
        ("Hi, I'm Ana, how are you?>Call me Annie.>Who am I?", "Your name is Annie."),
        ("I'm Italian.>I'm tired.>Do you know my name?", "don't think you have told me"),
        ("我叫李明。>我叫什么名字？", "您叫李明。"),
        ("Can I have a coffee with my antibiotics?", "pharmacist"),
        ("How much Zyrtec can I give her?>And for a baby?", "pharmacist"),
        ("I've lost my watch, what time is it?", "tell_time"),
        ("Could you tell me what day it is?", "tell_date"),
        ("What day is it?>And tomorrow?", "tell_tomorrow"),
        ("杭州今天天气怎么样？>那明天呢？", "没有实时数据"),
        ("帮我订个四人桌", "餐厅"),
        ("我想要一杯卡布奇诺", "咖啡馆"),
        ("你怎么这么快？", "起草"),
        ("现在几点啦", "tell_time"),
        ("请问今天星期几？", "tell_date"),
    ],
)
def test_it_explains_itself_declines_or_reads_the_clock(turns, part):
    assert part in reply(turns)


@pytest.mark.parametrize(
    ("language", "lines"),
    [
        (
            "en",
            [
                "It is 12:05 am.",
                "Today is Friday, December 31, 2027.",
                "Tomorrow is Saturday, January 1, 2028.",
            ],
        ),
        ("zh", ["现在是0点5分。", "今天是2027年12月31日，星期五。", "明天是2028年1月1日，星期六。"]),
    ],
)
def test_the_clock(monkeypatch, language, lines):
    monkeypatch.setattr(clock, "now", lambda: datetime(2027, 12, 31, 0, 5))
    assert [tool.run({}, Desk(MemoryRecords(), language)) for tool in PERSONA.tools[:3]] == lines


@pytest.mark.parametrize(
    ("heard", "answer"),
    [
        ("八家九等于多少。", "等于17。"),
        ("12成以3得一多少", "等于36。"),
        ("我想知道9剪4", "等于5。"),
        ("我们有三家店", None),
    ],
)
def test_a_chinese_sum_is_understood_as_it_is_misheard(heard, answer):
    assert answer_sum([Message("user", heard)], "zh") == answer
