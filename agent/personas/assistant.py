"""The default persona. The model answers general questions, and the product does sums and tells the time."""

from dataclasses import replace
from datetime import datetime, timedelta

from agent.personas import clock
from agent.personas.desk import Desk
from agent.personas.facts import built_in_examples, built_in_sheet
from agent.personas.persona import Persona
from agent.personas.sums.answers import answer_sum
from agent.personas.tools import read_only, requested_by

EXAMPLES = built_in_examples("assistant.toml")


def _date(desk: Desk, day: datetime) -> str:
    return desk.say(
        f"{day:%A, %B} {day.day}, {day.year}",
        f"{day.year}年{day.month}月{day.day}日，星期{'一二三四五六日'[day.weekday()]}",
    )


@read_only
@requested_by(**EXAMPLES["tell_time"])
def tell_time(desk: Desk) -> str:
    """Tell the local time now."""
    now = clock.now()
    time = f"{now.hour % 12 or 12}:{now:%M} {'am' if now.hour < 12 else 'pm'}"
    return desk.say(f"It is {time}.", f"现在是{now.hour}点{now.minute}分。")


@read_only
@requested_by(**EXAMPLES["tell_date"])
def tell_date(desk: Desk) -> str:
    """Tell today's date and day of the week."""
    return desk.say("Today is {}.", "今天是{}。").format(_date(desk, clock.now()))


@read_only
@requested_by(**EXAMPLES["tell_tomorrow"])
def tell_tomorrow(desk: Desk) -> str:
    """Tell tomorrow's date and day of the week."""
    return desk.say("Tomorrow is {}.", "明天是{}。").format(_date(desk, clock.now() + timedelta(days=1)))


PERSONA = Persona(
    name="assistant",
    title={"en": "Assistant", "zh": "助手"},
    try_saying={"en": "What is the tallest mountain … in Africa?", "zh": "哪座山最高……我是说在非洲？"},
    prompt={
        "en": "You are a friendly voice assistant. Answer in one or two short spoken "
        "sentences, with no lists.",
        "zh": "你是一个友好的语音助手。请用一两句简短的口语回答，使用简体中文，不要列清单。",
    },
    examples={
        "en": [
            ("Why is the sky blue?", "The sky is blue because air scatters blue light more than red light."),
            ("Which animal is the tallest?", "The tallest animal is the giraffe."),
            ("Give me a tip for studying.", "Study in short sessions, and test yourself after each one."),
            ("Who wrote Frankenstein?", "Frankenstein was written by Mary Shelley."),
        ],
        "zh": [
            ("天空为什么是蓝色的？", "因为空气对蓝光的散射比红光强。"),
            ("蜘蛛有几条腿？", "蜘蛛有八条腿。"),
        ],
    },
    functions=[tell_time, tell_date, tell_tomorrow],
    admits_doubt=True,
    sheet=replace(
        built_in_sheet("assistant.toml"),
        words_only=True,
        strict=True,
        general=EXAMPLES["general"],
        computed=[answer_sum],
    ),
)
