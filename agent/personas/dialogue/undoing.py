"""Plans the calls that take the last act back."""

import re

from agent.personas.desk import Write
from agent.personas.dialogue.lexicon import blanked
from agent.personas.dialogue.plan import Plan, Step
from agent.personas.dialogue.scene import Scene

_UNDO = re.compile(
    r"\b(?:undo|revert|reverse|(?:cancel|scrap|scratch|forget|ignore|take back)(?= (?:that|the|my"
    r"|this)(?: last)? (?:change|canc)))\b"
    r"(?: (?:that|it|this|the|my))?(?: last)?(?:(?: \w+)? (?:change)"
    r"| (?:cancell?ation)| thing| step| bit| 1)?"
    r"|\b(?:(?:change|switch|move|set)|put|bring) (?:it|that) back\b(?: (?:to )?(?:how|what|the way"
    r"|as) it was)?(?: before)?"
    r"|\bgo back to (?:the original|(?:how|what|the way) it was)(?: before| \w+)?|\b(?:restore|reinstate"
    r"|uncancel)\b"
    r"|\btake (?:that|it) back\b|\b(?:keep|prefer|stick with) the original(?: \w+)?"
    r"|(?:撤[销回]|取消(?=刚才的[修改]))(?:刚才的?|上1步的?)?(?:操作|[修更]?改动?)?"
    r"|(?:[改换]回)(?:去|来|原来的?)|恢复(?:原来的?|刚才的|原样)?"
)
# After a change, these may mean the change or the whole row.
_PERHAPS = re.compile(
    r"\b(?:never ?mind|forget (?:it|that)|(?:cancel|scrap|scratch) that)(?=\W*(?:please\W*)?$)|算了(?=\W*$)"
)


def undoing(text: str, scene: Scene, *, is_hinted: bool) -> Plan | None:
    """`is_hinted`: the text is like a wish to go back, whatever its words."""
    writes = scene.last_writes
    changed = any(write.before and not write.after.cancelled for write in writes)
    said = _UNDO.search(text)
    steps = tuple(filter(None, (_opposite(write, scene) for write in reversed(writes))))
    if (
        not steps
        or len(steps) < len(writes)
        or not (said or is_hinted or (changed and _PERHAPS.search(text)))
    ):
        return None
    if not said:
        return Plan(steps, sure=False)
    is_other_kind = (
        not changed
        if re.search("change|switch|move|set|[改换]", said[0])
        else re.search("cancel\\w+n|rest|reins|unc|恢复|put|bring", said[0]) and not writes[-1].before
    )
    return Plan(steps, blanked(text, [said.span()])).doubted(is_other_kind or not scene.in_focus)


def _opposite(write: Write, scene: Scene) -> Step | None:
    before, after = write.before, write.after
    role = "cancel" if not before else "create" if after.cancelled else "change"
    tools = (tool for tool in scene.reader.acting if tool.cues.about and tool.cues.about.kind == after.kind)
    if not (tool := next((tool for tool in tools if tool.role == role), None)):
        return None
    if not before or after.cancelled:
        return Step(tool, dict(before.details)) if before else Step(tool, {}, after)
    differing = (p for p in tool.spoken_parameters if before.details.get(p.name) != after.details.get(p.name))
    return Step(tool, {p.name: before.details.get(p.name, p.absent) for p in differing}, after)
