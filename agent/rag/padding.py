"""Turns a question as it is spoken into the question as it would be written, which the reader expects."""

import re

from agent.text.words import has_chinese

ASKING = r"(?:how (?:many|much|long|often)|who|what|when|where|why|which|how)\b"
BE, DO = "is|are|was|were|has|have|had", "do|does|did|can|could|will|would|should|must|may"
_FILLER = re.compile(r",? ?\b(?:[Uu][mh]+|[Ee]rm?|[Hh]m+)\b(?!-),?|, (?:like|you know|I mean),")
_OPENING = re.compile(
    r"""(?: (?: and|but|so|then|also|okay|ok|oh|well|hi|hey|hello|sorry|please|actually|thanks|thank\ you
              | (?:I\ have\ )?(?:a\ |one\ more\ |another\ )?(?:quick\ )?question(?=[,:]|\ (?:wh|how))
              | excuse\ me | (?:yes|yeah|no|great|right|like|wait)(?=,)
            ) [,:!.\ ]+ )*""",
    re.IGNORECASE | re.VERBOSE,
)
_REQUEST = re.compile(
    r"""(?: (?: (?:can|could|would|will)\ you(?:\ please|\ maybe|\ just)?
              | (?:if\ )?you\ (?:could|can) | do\ you(?:\ happen\ to)?(?=\ know|\ remember)
              | I(?:'d|\ would|\ just)?\ (?:like|want|wanted|need)\ to(?=\ know|\ ask)
              | (?:can|could|may)\ I(?=\ ask\ (?:you\ )?(?:wh|how|if))
            )\ )?
        (?: tell\ me | remind\ me | let\ me\ know | explain(?:\ to\ me)? | describe | define | know | remember
          | ask(?:\ you)? | any\ idea | I(?:\ was|'m|\ am)?(?:\ just)?\ (?:wondering|wonder|curious)
        ) [,:\ ]+""",
    re.IGNORECASE | re.VERBOSE,
)
_CLOSING = re.compile(
    r"(?:,? (?:please|by the way)|, (?:thanks|thank you|again|do you know))+$", re.IGNORECASE
)
_INDIRECT = re.compile(  # "where the exam is", which is asked as "where is the exam"
    rf"(?:if|whether|(when|where|why|{ASKING}(?: \w+)??(?= (?:the|an?|my|our|I|we|you|it|they|he|she)\b)"
    r"|what))"
    rf" (?!(?:{BE}|{DO})\b)(.+?) (is|are|was|were|can|will|should|must)\b(.*)",
    re.IGNORECASE,
)
_CHINESE = re.compile(
    "^(?:[，,。！ ]|[嗯呃哦]|那么|那个[，,]|还有[，,]|就是[，,]|你好|您好|好的|谢谢|不好意思"
    "|请问(?:一下)?|麻烦你?|我想(?:知道|问问|问|了解|请教)(?:一下)?|你知道"
    "|(?:你?(?:能不能|可不可以|能|可以)|请)?(?:告诉我|[跟给]我[说讲]+|解释|介绍)(?:一下)?)+"
    "|…+|[，,]?[嗯呃]+[，,]?|[，,]谢谢[。！]?$"
)


def unpadded(text: str) -> str:
    """Without fillers and polite openings. A text that has nothing else stays as it is."""
    if has_chinese(text):
        question = _CHINESE.sub("", text).strip()
        if re.search("知道|告诉我", text.removesuffix(question)) and re.search(
            "什么|哪|谁|几|多[少久]|怎", question
        ):
            question = re.sub("吗(?=[？?。]?$)", "", question)  # it belonged to the opening
        return question or text
    # A recogniser ends a sentence at each pause, and may write in capitals.
    text = " ".join(re.sub(r"…|\.{2,}|(?<=[a-z]{3})[.?!](?= )", " ", text.replace("’", "'")).split())
    text = (text.lower() if text.isupper() else text).rstrip(" .,?!")
    question = _direct(_CLOSING.sub("", _FILLER.sub("", text).strip(" .,"))) or text
    return f"{question[:1].upper()}{question[1:]}?"


def _direct(text: str) -> str:
    rest = text = _OPENING.sub("", text, count=1)
    while request := _REQUEST.match(rest):
        rest = re.sub("^if (?=you (?:could|can) )", "", rest[request.end() :])
    if rest == text:
        return text
    if indirect := _INDIRECT.fullmatch(rest):
        return indirect.expand(r"\1 \3 \2\4").strip()
    if re.match(rf"{ASKING}|(?:if|whether|{BE}|{DO})\b", rest, re.IGNORECASE):
        return re.sub("^(?:if|whether) ", "do " if re.match(r"\w+ (?:I|we|you) ", rest) else "", rest)
    return "what is " + re.sub("^(?:more |a bit |something )?(?:about|of) ", "", rest)
