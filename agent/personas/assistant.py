"""The default persona. The model answers general questions, and the product does sums and tells the time."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from agent.personas import clock
from agent.personas.desk import Desk
from agent.personas.dialogue.claims.limits import refusal
from agent.personas.facts import built_in_examples, built_in_limits, built_in_sheet
from agent.personas.persona import Persona
from agent.personas.sums.answers import answer_sum
from agent.personas.tools import read_only, requested_by, waits
from agent.personas.user_name import answer_name

EXAMPLES = built_in_examples("assistant.toml")
LIMITS = built_in_limits("limits.toml")
LONGEST_QUOTE = 80  # characters
_WHY_DISCARDED = {
    "words_changed": ("your words changed after I began it", "起草之后您的话变了"),
    "history_changed": ("our conversation changed after I began it", "起草之后对话内容变了"),
    "tools_changed": ("my tools changed after I began it", "起草之后我的工具变了"),
    "settings_changed": ("the settings changed after I began it", "起草之后设置变了"),
    "documents_changed": ("the documents changed after I began it", "起草之后文档变了"),
    "records_changed": ("your records changed after I began it", "起草之后您的记录变了"),
    "failed": ("the model or the voice failed on it", "模型或语音出错了"),
}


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


@waits  # it reads the log, which learns only at confirmation which turn is being answered
@read_only
@requested_by(**EXAMPLES["explain_discard"])
def explain_discard(desk: Desk) -> str:
    """Tell why the last hidden draft of a reply was discarded, if one was."""
    if not (discard := desk.discards.last):
        return desk.say(
            "No draft was discarded before this question. To see it, pause in a sentence and then go on.",
            "在这个问题之前，没有草稿被丢弃。想看的话，请在一句话中间停一下，再接着说。",
        )
    words = discard.words if len(discard.words) <= LONGEST_QUOTE else f"{discard.words[:LONGEST_QUOTE]}…"
    return desk.say("I discarded my draft for “{}” because {}.", "我丢弃了为“{}”写的草稿，因为{}。").format(
        words.rstrip(".。"), desk.say(*_WHY_DISCARDED[discard.reason])
    )


PERSONA = Persona(
    name="assistant",
    title={"en": "Assistant", "zh": "助手"},
    description={"en": "General questions, sums and the time", "zh": "常识问答、算术和报时"},
    suggestions={
        "en": ["Who wrote Hamlet?", "What is 12 times 14?", "What time is it?"],
        "zh": ["十二乘以十四等于多少？", "现在几点了？", "今天星期几？"],
    },
    try_saying={
        "en": "Can you tell me … the capital of Australia?",
        "zh": "请告诉我……三百加五百等于多少？",
    },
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
    admits_doubt=True,
    functions=[tell_time, tell_date, tell_tomorrow, explain_discard],
    sheet=replace(
        built_in_sheet("assistant.toml"),
        words_only=True,
        strict=True,
        needs=EXAMPLES["needs"],
        general=EXAMPLES["general"],
        computed=[answer_sum, partial(refusal, LIMITS), answer_name],  # before any fact can fit
        limits=LIMITS,
    ),
)
