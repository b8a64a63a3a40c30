"""The grammar of questions, answers, corrections and refusals. All on normalised text."""

import re

_FILLERS = r"^\W*(?:(?:and|so|hi|hello|ok|okay|oh|actually|well|um|uh|erm)\W+)*"

QUESTION = re.compile(
    rf"{_FILLERS}(?:(?:what(?! about)|how(?! about)|why(?! don't)|when|where|which|who)\b"
    r"(?!.*\b(?:i'd like|i want|i'll)\b)"
    r"|(?:is(?! it possible| there any chance)|are|was|does|did|do (?:you(?! mind)|i)|have you)\b)"
    r"|\bhow much\b"
    r"|\bwondering (?:if|whether) (?!(?:i|we|you) c)|多少|什么|哪|怎么|吗|有没有"
)
# It has no subject or verb of its own, or it only insists.
FOLLOWS_UP = re.compile(
    r"^\W*(?:(?:ok|okay|oh|well|so|then)\W+)*(?:"
    r"(?:(?:and )?(?:what|how) about|and|in|for|at|tomorrow|tonight|next)\b"
    r"(?!.*\b(?:what|what's|how|why|who|who's|when|where|which|is|are|do|does|can|tell|you|joke|time|date)\b)"
    r"(?:\W+\w+){0,4}|(?:please|just|can you|take a|have a|make a| )*guess|are you sure|please)\W*$"
    r"|^那?[^你]{1,6}呢\W*$"
)
AGREES = re.compile(
    rf"{_FILLERS}(?:(?:yes|yeah|yep|yup|sure|ok|okay|please(?: do)?|go ahead|go on|do it|mm hm|uh huh"
    r"|(?:that's )?(?:correct|right|fine)|that's it|sounds good|of course|absolutely|exactly|perfect)\b\W*"
    r"|(?:没错|没问题|好|是|对|可以|嗯|行|要(?!\w))[的啊]?\W*)+"
)
DECLINES = re.compile(
    rf"{_FILLERS}(?:(?:no|nope|nah|none|nothing|please don't|please do not|don't|do not|not|wait)\b"
    r"|都?不[要用对是]?了?|别|否|没有)(?:\W+(?:thanks|thank you|谢谢))?\W*"
)
GIVES_UP = re.compile(
    r"\b(?:never ?mind|forget (?:it|that|about it)|no,? thanks|no,? thank you|(?:cancel|scrap"
    r"|scratch) (?:that|it))\b"
    r"|算了|不用了|(?<!\w)不[要订]了"
)
CORRECTS = re.compile(
    r"\b(?:no|sorry|actually|i meant?|(?:make|change) (?:it|that)(?: to)?|(?:scratch|scrap|cancel) that"
    r"|instead"
    r"|(?:or )?rather|wait)\b|不对|不是|不(?!\w)|[改换][成为到]?|还是|说错了|我是说"
)
# After an act, these show that the message is about its row, or else about one more.
REPLACES = re.compile(
    r"^\W*(?:oh\W+)?(?:no\b|不)|\b(?:i meant?|instead|rather|make (?:it|that|them|the|mine))\b|[改换]"
)
AMENDS = re.compile(rf"{REPLACES.pattern}|^\W*(?:oh\W+)?(?:sorry|actually|wait|加)")
ADDS = re.compile(
    r"^\W*(?:oh\W+)?(?:and|plus)\b|\b(?:another|a second|also|as well|too|again|separate|new|more(?! pe"
    r"| gu)|the same)\b"
    r"|再[来要订点]|另|还要|还想|也要"
)
CANCELS = re.compile(
    r"\b(?:cancel|delete|remove|scrap|scratch|drop|void|withdraw|forget|erase|lose|rid|off|never ?mind"
    r"|any ?more"
    r"|no longer"
    r"|1 (?:less|fewer))\b|取消|退|删|去掉|算了|不[要订]了|不用做了|少[来要]?\d杯"
)
REFUSES_NEXT = re.compile(
    r"""
    (?: \b(?:no(?:\ need\ for|\ more)?|not|without|never|instead\ of
            |rather\ than|hold(?=\ the)|away\ from|any(?:thing|where)\ but
            |(?:can|do|wo)(?:n?'t|\ ?not)|remove|drop|skip|lose|cancel|forget|never\ mind
            |(?:take|leave)\ (?:out|off|away))
        (?:\ (?:want|need|like|do|make|manage|drink|put|sit|to|a|an|any|the|my|for|at|by|on|near|add))*[ ]
      | (?:不[要用是想]?|别|无|免|去掉|取消)[加放喝坐在]? )$
    """,
    re.VERBOSE,
)
REFUSES_LAST = re.compile(r" (?:free|out|off)\b(?! at| on| for)|(?:[都就]|还是)?(?:不[要加用]|别[放加]|算)了")
