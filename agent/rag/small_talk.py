"""What the librarian answers with no search: greetings, thanks, and questions about itself.

A sentence is small talk if it has the sign of one kind and no word but everyday ones. A question about what
the documents say names its subject, so it has some other word.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from agent.documents.passages import Passage, headings_of
from agent.text.chat import Message
from agent.text.words import comparable, has_chinese, has_words

MOST_NAMED = 5  # a longer list is tiring to hear
_EVERYDAY = (
    "a all right alright and oh ok okay so well um uh er hm hmm please just now very much really "
    "you your me i i'm "
    "hello hi hiya hey there thanks thank great good cool librarian"
    " 你您我们好的了啊呀吧呢吗啦哦嗯呃那请问一下谢"
)
_ASKING = (
    "what what's which can could do does are is have has got the these my any about of to for tell know "
    "kind kinds sort sorts here in on 什么哪些都有是能可以这个里在现告诉知道"
)


@dataclass(frozen=True)
class Kind:
    sign: str  # a pattern. Chinese is matched without spaces
    words: str  # the other words that it may have
    reply: Mapping[str, str]  # by language


AGAIN = Kind(
    r"\b(?:repeat (?:that|it)|you repeat|(?:say|come) (?:that |it )?again|pardon|did you (?:just )?say)\b"
    r"|再说一[遍次]|重复一|没听清",
    "can could would repeat say that it again come pardon what did sorry 能可以再说遍次重复没听清",
    {"en": "I have not said anything yet.", "zh": "我还什么都没说。"},
)
KINDS = (  # the first that fits is used
    AGAIN,
    Kind(
        r"\b(?:documents?|docs|files?|notes)\b.*\b(?:you|there|these|loaded|uploaded|added|about)\b"
        r"|\b(?:list|your|you|which|summari[sz]e)\b.*\b(?:documents|docs|files|sources)\b"
        r"|\b(?:you|in|summari[sz]e) .*\b(?:my|the|this) (?:document|file|notes)"
        r"|^(?!.*[能以]上传).*(?:哪些|什么|几[个份]|多少[个份]?|列出.*)(?:文档|文件|资料)"
        r"|(?:文档|文件|资料).*(?:哪些|[讲有].*什么)",
        f"{_ASKING} document documents docs file files notes sources list show how many loaded uploaded added"
        " did get read see access available currently with this summarise summarize"
        " 文档件资料几份多少列出上传过看到手头目前讲内容",
        {"en": "I have {documents}. {topics}", "zh": "我有这些文档：{documents}。{topics}"},
    ),
    Kind(
        r"\b(?:what|which)\b.*\b(?:i ask|you (?:do|answer|know|help|tell me)|you cover)\b|^help\b"
        r"|^what(?:'s| is) this$|^这是什么$|^how do i use (?:this|you)$|^这个?怎么用$"
        r"|\byou help\b|\b(?:who|what) are you$|\byour name\b|\bask (?:you )?(?:a question|something)"
        r"|[问做干道答帮].*(?:什么|哪些|啥)|你是谁|你叫什么|^帮助$|问.*问题",
        f"{_ASKING} ask answer help with should things stuff question questions topics subjects cover who"
        " name else something this how use 怎用做干回答帮助忙题谁叫名字啥会想",
        {
            "en": "I am the librarian. I answer questions from {documents}. {topics}",
            "zh": "我是图书管理员，根据这些文档回答问题：{documents}。{topics}",
        },
    ),
    Kind(
        r"\bwhat (?:time|day) is it\b(?<!^and what time is it)|^what's the (?:time|date|weather)"
        r"|\bis it (?:raining|snowing)\b|现在几点|今天.*(?:几|天气)",
        "what what's time day date is it the today weather like raining snowing outside"
        " 现在几点钟今天是星期号气怎么样",
        {
            "en": "I have no clock, calendar or window. I know only the documents.",
            "zh": "我不知道时间和天气，只知道文档里的内容。",
        },
    ),
    Kind(
        r"\b(?:bye|goodbye|see you|good night|that's (?:all|it|everything))\b|再见|拜拜|就这些|没有?问题了",
        "bye goodbye see later night that's it everything for today no then 再见拜就这些没有题",
        {"en": "Goodbye.", "zh": "再见。"},
    ),
    Kind(
        r"(?<!no )\b(?:thanks?|cheers|appreciate|useful|helpful|helps|helped)\b|谢",
        "cheers appreciate it that that's is was for the help helpful helps helped lot lots many perfect nice"
        " useful awesome brilliant got see makes sense 多感非常太帮助忙明白懂知道",
        {"en": "You are welcome.", "zh": "不客气。"},
    ),
    Kind(
        r"\b(?:hello|hi|hiya|hey|good (?:morning|afternoon|evening)|how are you|hear me|you there)\b"
        r"|[你您早午上]好|喂|嗨|在吗|听.*[到见]",
        "morning afternoon evening how how's it going are doing today can hear anyone is again"
        " 早上中午晚喂嗨在能听得到见说话",
        {"en": "Hello! Ask me about {documents}.", "zh": "你好！可以问我这些文档里的内容：{documents}。"},
    ),
    Kind(
        r"\b(?:ok|okay|right|alright|i see|got it|sense|cool|great|nice|interesting|yes|yeah|no)\b"
        r"|never ?mind|好|嗯|哦|明白|知道了|懂了|算了",
        "see got it that that's makes sense nice interesting yes yeah no never mind nevermind 明白知道懂算",
        {"en": "All right. What else would you like to know?", "zh": "好的。还想了解什么？"},
    ),
)
_TOPICS = {"en": "Ask me about {}.", "zh": "可以问我这些主题：{}。"}
_MORE = {"en": "{} and {} more", "zh": "{}，以及另外 {} 个"}
_NOTHING = {"en": "I have no documents yet.", "zh": "我还没有文档。"}


def kind_of(text: str) -> Kind | None:
    words = [word for word in comparable(text) if has_words(word)]
    said = ("" if has_chinese(text) else " ").join(words)
    for kind in KINDS:
        if set(words) <= set(comparable(f"{_EVERYDAY} {kind.words}")) and re.search(kind.sign, said):
            return kind
    return None


def small_talk(messages: Sequence[Message], passages: Sequence[Passage], language: str) -> str | None:
    """The reply to the user's last words, or None if they need a search."""
    last = {message.role: message.text for message in messages}
    if not (kind := kind_of(last.get("user", ""))):
        return None
    if kind is AGAIN and last.get("assistant"):
        return last["assistant"]
    reply = kind.reply[language]
    if "{" not in reply:
        return reply
    if not passages:
        return _NOTHING[language]
    documents = _listed((passage.source for passage in passages), language)
    topics = _listed((headings_of(passage.title).rpartition(" › ")[2] for passage in passages), language)
    return reply.format(documents=documents, topics=topics and _TOPICS[language].format(topics)).strip()


def _listed(names: Iterable[str], language: str) -> str:
    different = list(dict.fromkeys(filter(None, names)))
    listed = ("、" if language == "zh" else ", ").join(different[:MOST_NAMED])
    more = len(different) - MOST_NAMED
    return _MORE[language].format(listed, more) if more > 0 else listed
