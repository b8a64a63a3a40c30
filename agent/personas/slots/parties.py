"""The size of a party, and changes to it, as people say them. All on normalised text."""

import re

from agent.personas.slots.mention import Mention

_ONE = (
    r"(?:wife|husband|partner|(?:girl|boy)?friend|fianc[eé]e?|date|mum|mom|mother|dad|father"
    r"|son|daughter|brother"
    r"|sister|colleague|boss|client|mate|cousin|aunt|uncle|grand\w+[^s\W]"
    r"|child|kid|baby|toddler|adult|guest|other)"
)
_MEMBER = re.compile(
    rf"""
    \b(?P<count>\d\d?)\ (?:of\ my\ |more\ |other\ |little\ )?
      (?:{_ONE}(?:s|ren)?|grown\ ups|people|teenagers?)\b
    | \b(?:my|our)\ (?P<pair>parents|grandparents)\b
    | \b(?:me|myself|i(?!')|(?:my|our|an?|his|her)\ {_ONE})\b(?!')
    | (?P<zh_count>\d\d?)[个位]?(?:大人?|小孩|孩子|儿童|朋友|同事|小(?!时))
    | (?P<zh_pair>我?(?:爸妈|父母))
    | 我?(?:太太|妻子|老婆|丈夫|老公|先生|爱人|[男女]?朋友|妈妈|爸爸) | 我(?=[和跟、])
    """,
    re.VERBOSE,
)
_JOINS = re.compile(r",? (?:and|plus|with|&|\+) (?:our |my )?|, |[和跟、，带加]?")
_WHOLE = {
    r"\b(?:just|only) (?:for )?(?:me|myself)\b|\b(?:by|for) myself\b": 1,
    r"\bon my own\b|\ba single (?:person|guest|diner)\b|\balone\b|[就只]有?我自己": 1,
    r"\ba couple\b(?! of (?!us|people))|\bboth of us\b|俩人?|双人": 2,
    r"\bhalf a dozen\b": 6,
    r"(?<!half )\ba dozen\b": 12,
}
_WHO = rf"(?P<who>\d\d?|another|an?|some(?:one|body)|a[ ]couple|my[ ]{_ONE})"
_MORE = re.compile(
    rf"""
    \b{_WHO}\ (?:more|extra|additional)\b(?!\ (?:min|hour|thing|question|table|booking))
    | \b(?:add|adding|plus|bringing|another|extra|increase\b[^.]*\ by|up\ by)\ (?:on\ |in\ )?
      (?P<added>\d\d?|an?(?=\ {_ONE}|\ person|\ seat)|my\ {_ONE})\b(?!\ ?(?:min|hour))
    | \b(?:another|extra)\ (?:person|guest|seat|chair|friend|place)
    | \b(?P<joins>\d\d?|an?|some(?:one|body)|my)\b[^.\d]{{0,30}}
      \b(?:join|(?:coming|come)\ (?:too|along|as\ well))
    | (?:[加多添])[了来]?(?P<zh>\d\d?)(?=[个位人])
    """,
    re.VERBOSE,
)
_FEWER = re.compile(
    rf"""
    \b{_WHO}\ (?:(?:person|people|guests?|seats?)\ )?(?:fewer|less|short|down)\b
    | \b(?:minus|remove|drop|take(?:\ off|\ away)?|lost|(?:reduce|down|cut)\b[^.]*\ by|down)
      \ (?P<added>\d\d?|a(?=\ person))\b(?!\ ?(?:min|hour|[ap]m|:))
    | \b(?P<joins>\d\d?(?=\ (?:of|pe|gu|fr|ca|ha))|some(?:one|body)|my\ {_ONE})\b[^.\d]{{0,30}}
      (?:n't\ (?:be\ )?(?:able\ to\ )?(?:com|mak|join)|cannot\ (?:come|make)|not\ coming
        |dropped\ out|pulled\ out|cancelled|is\ (?:ill|sick))
    | \bcancel\ (?P<seats>\d\d?)\ (?:seat|place|person|people|guest)
    | [少减][了少掉]?(?P<zh>\d\d?)(?=[个位人]) | (?P<zh_absent>\d\d?)[个位]人?(?:来不了|不来)
    """,
    re.VERBOSE,
)


def party_in(text: str) -> Mention | None:
    """A party that is not given as one number: "me and my wife", "two adults and a child", "just me"."""
    members: list[re.Match[str]] = []
    for member in _MEMBER.finditer(text):
        if members and not _JOINS.fullmatch(text[members[-1].end() : member.start()]):
            if _is_list(members, text):
                break
            members = []
        # "I" is a member in "my wife and I would like", but not in "for 2 people, I think".
        if member[0] != "i" or not members or not members[-1]["count"]:
            members.append(member)
    if _is_list(members, text):
        return Mention(sum(map(_size, members)), members[0].start(), members[-1].end())
    if couples := re.search(r"\b(\d\d?) couples\b", text):
        return Mention(2 * int(couples[1]), *couples.span())
    wholes = ((size, re.search(pattern, text)) for pattern, size in _WHOLE.items())
    return next((Mention(size, *said.span()) for size, said in wholes if said), None)


def _is_list(members: list[re.Match[str]], text: str) -> bool:
    """Not "4 people, 2 adults and 2 children", whose first number is already the sum."""
    return len(members) > 1 and not (members[0][0].endswith("people") and text[members[0].end()] == ",")


def _size(member: re.Match[str]) -> int:
    return int(member["count"] or member["zh_count"] or (2 if member["pair"] or member["zh_pair"] else 1))


def growth_in(text: str) -> Mention | None:
    """The value is how many more, and negative for fewer."""
    for sign, pattern in ((-1, _FEWER), (1, _MORE)):
        if said := pattern.search(text):
            party = party_in(text) if said["joins"] else None  # "my brother and his wife are joining"
            if party and party.start <= said.start() < party.end:
                return Mention(sign * party.value, party.start, said.end())
            who = next(filter(None, said.groups()), "")
            return Mention(sign * (int(who) if who.isdigit() else 2 if "couple" in who else 1), *said.span())
    return None
