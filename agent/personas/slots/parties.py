"""The size of a party, and changes to it, as people say them. All on normalised text."""

import re

from agent.personas.slots.mention import Mention

PERSON = (
    r"(?:wife|husband|partner|(?:girl|boy|best )?friend|fianc[eé]e?|mum|mom|mother|dad|father|son|daughter"
    r"|brother|sister|colleague|co ?worker|boss|client|mate|cousin|aunt|uncle|niece|nephew|neighbou?r"
    r"|grand(?:ma|pa|mother|father|son|daughter)|child|kid|baby|toddler|adult|guest)(?: in law)?"
).replace(" ", r"\x20")
PERSON_ZH = (
    "(?:太太|妻子|老婆|丈夫|老公|先生|爱人|[男女]?朋友|同事|妈妈?|爸爸?|儿子|女儿|孩子|[哥姐弟妹]{1,2})"
)
_MEMBER = re.compile(
    rf"""
    \b(?P<count>\d\d?)\ (?:of\ my\ |other\ |little\ )?
      (?:{PERSON}(?:s|ren)?|others?|grown\ ups|people|teenagers?)\b
    | \bfor\ (?P<bare>\d\d?)(?=,?\ plus\ )
    | \b(?:my|our|his|her)\ (?P<pair>parents|grandparents|in\ laws|twins|mum\ and\ dad|mom\ and\ dad)\b
    | \b(?:me|myself|i|(?:my|our|an?|his|her)\ {PERSON})\b
      (?!'(?!ll|s\ (?:dropped|pulled|not|also|coming|joining)))
    | (?P<zh_count>\d\d?)[个位]?(?:大人?|小孩子?|孩子|儿童|朋友|同事|小(?!时))
    | (?P<zh_pair>我?(?:爸妈|父母|爸爸妈妈))
    | 我?{PERSON_ZH} | 我(?=[和跟、带])
    """,
    re.VERBOSE,
)
_JOINS = re.compile(r",? (?:and|plus|with|&|\+) (?:our |my )?|, |[和跟、，带加]?")
_WHOLE = {
    r"\b(?:it's |it'll be )?(?:just|only) (?:for |(?:gonna|going to) be )?(?:me|myself)\b": 1,
    r"\b(?:by|for) myself\b": 1,
    r"\bon my own\b|\ba single (?:person|guest|diner)\b": 1,
    r"\b(?:dining|eating|coming) alone\b|[就只]有?我自己": 1,
    r"\ba couple\b(?! more| of (?!us|people))(?: of \w+)?|\bboth of us\b|俩人?|双人": 2,
    r"\bhalf a dozen\b": 6,
    r"(?<!half )\ba dozen\b": 12,
}
_SEAT = rf"(?:person|people|seats?|chairs?|places?|spots?|{PERSON}(?:s|ren)?)"
# `@` stands for the people who were named, such as "my brother and his wife".
_WHO = (
    rf"(?:@+|(?:\d\d?|a couple)(?: {_SEAT}| of (?:us|them|{_SEAT}|(?:the|my|our) {_SEAT}))?|some(?:one"
    rf"|body)(?: else)?|an? {_SEAT})"
)
_IS = r"(?:'s|'ll be| is| are| will be| will| wants? to| would like to| ha(?:s|ve) decided to)(?: also| now)?"
_MORE = re.compile(
    rf"(?:(?:\d\d?|an?|a couple) (?:more|extra|additional)(?: {_SEAT})?|another {_SEAT})"
    rf"(?:{_IS}? (?:coming|come|joining|join)\b)?(?! (?:min|hour|thing|question|table|booking))"
    rf"|(?:add(?:ing)?|plus|(?:(?:i'm|we're|i'll be) )?bring(?:ing)?|(?:increase it|up) by)(?: on"
    rf"| in)? {_WHO}"
    rf"(?: more(?: {_SEAT})?)?(?: along)?(?!\d| ?(?:min|hour|[ap]m|:))"
    rf"|{_WHO}(?:{_IS}? join(?:ing|s)?|{_IS} (?:com(?:ing|e)|tagging) (?:too|along|as well|with us)|(?: is"
    rf"| are) also coming)\b"
    r"|[加多添]加?[了来]?(?:@+|\d\d?[个位人]人?)|@+也要?来"
)
_FEWER = re.compile(
    rf"(?:(?:we're|we are|we'll be) )?{_WHO} (?:fewer|less|short|down)(?: {_SEAT})?\b"
    rf"|(?:minus|remove|drop|cancel|knock|take(?: off| away| out)?(?=.* (?:off|away|out)\b| off)|(?:reduce it"
    rf"|down) by)"
    rf" (?:@+|{_WHO}(?<!\d)|\d\d?(?= off|\W*$)(?<!cancel \d))(?: off)?"
    rf"|{_WHO}(?: (?:can't|cannot|won't|isn't|aren't|is not|are not|can no longer)(?: be)?(?: able to)?"
    r" (?:come|coming|make it|join(?:ing)?)(?: any ?more| after all)?"
    r"|(?: has| have|'s)?(?: just)? (?:dropped out|pulled out|backed out|cried off|bailed|cancelled))\b"
    r"|[少减]少?[了掉]?\d\d?[个位人]人?|有?(?:@+|\d\d?[个位]人?)(?:来不了|不来)了?"
)


def party_in(text: str) -> Mention | None:
    """A party that is not given as one number: "me and my wife", "two adults and a child", "just me"."""
    if listed := next((group for group, members in _groups(text) if members > 1), None):
        return listed
    if couples := re.search(r"\b(\d\d?) couples\b", text):
        return Mention(2 * int(couples[1]), *couples.span())
    wholes = ((size, re.search(pattern, text)) for pattern, size in _WHOLE.items())
    return next((Mention(size, *said.span()) for size, said in wholes if said), None)


def growth_in(text: str) -> Mention | None:
    """The value is how many more, and negative for fewer."""
    groups = [group for group, _ in _groups(text) if text[group.start : group.end] not in ("i", "me")]
    for group in groups:
        text = text[: group.start] + "@" * (group.end - group.start) + text[group.end :]
    for sign, pattern in ((-1, _FEWER), (1, _MORE)):
        if said := pattern.search(text):
            sizes = [group.value for group in groups if said.start() <= group.start < said.end()]
            sizes += [*map(int, re.findall(r"\d+", said[0])), 2 if "couple" in said[0] else 1]
            return Mention(sign * sizes[0], *said.span())
    return None


def _groups(text: str) -> list[tuple[Mention, int]]:
    """Each run of members, with how many it lists."""
    groups: list[tuple[Mention, int]] = []
    for member in _MEMBER.finditer(text):
        said = member["count"] or member["zh_count"] or member["bare"]
        size = int(said or (2 if member["pair"] or member["zh_pair"] else 1))
        last, members = groups[-1] if groups else (None, 0)
        between = text[last.end : member.start()] if last else "."
        # A comma joins nothing to a total, as in "4 people, 2 adults and 2 children", or to "I think".
        apart = between == ", " and (member[0] == "i" or text[: member.start()].endswith("people, "))
        if last and _JOINS.fullmatch(between) and not apart:
            groups[-1] = (Mention(last.value + size, last.start, member.end()), members + 1)
        else:
            groups.append((Mention(size, *member.span()), 1))
    return groups
