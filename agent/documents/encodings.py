"""Notes are often older than UTF-8. A wrong guess at their encoding is refused, not indexed."""

import codecs
import re
from contextlib import suppress

from agent.errors import AgentError

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_FOREIGN = re.compile(r"[^\x00-\x7f]")
_SAMPLE = 100_000


def decode(data: bytes) -> str:
    for encoding in _candidates(data):
        with suppress(UnicodeDecodeError):
            text = data.decode(encoding)
            if _is_plausible(text[:_SAMPLE], encoding):
                return re.sub(r"\r\n?", "\n", text).replace("\ufeff", "")
    raise AgentError("it is not text in UTF-8, UTF-16, GB18030 or Windows-1252. Save it as UTF-8.")


def _candidates(data: bytes) -> list[str]:
    if marked := [encoding for mark, encoding in _MARKS.items() if data.startswith(mark)]:
        return marked[:1]
    even, odd = data[0:_SAMPLE:2].count(0), data[1:_SAMPLE:2].count(0)
    if abs(even - odd) > min(len(data), _SAMPLE) / 8:  # Latin text in UTF-16 with no mark
        return ["utf-16-be" if even > odd else "utf-16-le"]
    return ["utf-8", "gb18030", "cp1252"]


def _is_plausible(text: str, encoding: str) -> bool:
    foreign = _FOREIGN.findall(text)
    if _CONTROL.search(text):
        return False
    if encoding == "gb18030":  # Chinese comes in runs, of mostly common characters; a misread accent does not
        in_runs = sum(map(len, re.findall(_FOREIGN.pattern + "{2,}", text)))
        common = len("".join(foreign).encode("gb2312", "ignore")) // 2
        return min(in_runs, common) >= 0.45 * len(foreign)
    return encoding != "cp1252" or len(foreign) <= 0.3 * len(text)
