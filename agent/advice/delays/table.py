"""Reads delays from a CSV or TSV file. The delays in one row belong together."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from statistics import median
from typing import NamedTuple

from agent.advice.delays import headings
from agent.advice.delays.headings import COUNTS, UNITS_MS
from agent.advice.delays.samples import Measured, Sample
from agent.errors import AgentError

_DELIMITERS = ",;\t|"
_LATEST_HEADER_ROW = 50
_FASTEST_ENGINE_MS = 5
_MOST_NAMED = 100
_MISSING = re.compile(r"|[-–—]|-1([.,]0+)?|#?n/?a|nan|null|none|nil", re.I)  # LiveKit writes -1 for none
_PLACEHOLDER = re.compile(r"0([.,]0*)?")  # Pipecat starts each call with a row of 0 for each service
_NO_DATA = re.compile(
    r"# .*|((grand |sub)?totals?|sum|mean|average|avg|median|min(imum)?|max(imum)?|count|std(ev)?"
    r"|p50|p75|p90|p95|p99|合计|总计|平均值?) ?:?",
    re.I,
)
_AMOUNT = re.compile(r"'?\+?(?P<digits>[.,]?\d[\d.,' ]*?)(?P<power>e[-+]?\d\d?)? *(?P<unit>[^\W\d]*)", re.I)
_TWO_WAYS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # 1,234 may be about a thousand, or about one
_WHOLE = re.compile(r"[0-9]{0,15}|[0-9]{1,3}([.,' ][0-9]{3}){1,4}")
_Row = tuple[int, list[str]]  # with its line


class _Cell(NamedTuple):
    line: int
    place: int
    heading: str
    text: str
    name: str  # of its delay
    unit_ms: int | None

    def error(self, cause: str) -> AgentError:
        return AgentError(f"line {self.line}, column {self.place + 1} ({self.heading[:40]}): {cause}")


def read_table(text: str, unit: str | None, named: Mapping[str, str]) -> Measured:
    """`unit` is for times that state none. `named` gives the heading of a delay, if it is an unusual one."""
    named = {name: _plain(heading) for name, heading in named.items()}
    (header_line, header), rows = _find_header(text, named)
    columns = _columns(header_line, header, named)
    cells: list[_Cell] = []
    skipped = []
    for line, row in rows:
        if not any(row) or row == header:
            continue
        if _NO_DATA.fullmatch(next(filter(None, row))) or not (found := _cells(line, row, header, columns)):
            skipped.append(str(line))
        else:
            cells += [cell for cell in found if not _is_missing(cell)]
    if not cells:
        hint = " Summaries such as p50 are left out: give each measurement a row." if skipped else ""
        raise AgentError(f"the header on line {header_line} has no known delays under it.{hint}")
    samples: dict[int, Sample] = {}
    mark = _decimal_mark(cells)
    for cell in cells:
        samples.setdefault(cell.line, {})[cell.name] = _value(cell, mark, UNITS_MS[unit] if unit else None)
    measured = Measured(list(samples.values()))
    firsts = {cell.name: cell for cell in reversed(cells)}
    for name in ("final_ms", "first_token_ms", "first_sentence_ms", "tts_ms"):
        if (values := list(filter(None, measured.values(name)))) and median(values) < _FASTEST_ENGINE_MS:
            raise firsts[name].error(
                "these are given as milliseconds, but look like seconds. Check the unit."
            )
    _split_first_sentences(measured)
    read = (
        f"{cell.heading[:40]!r} as {cell.name}" for cell in sorted(firsts.values(), key=lambda c: c.place)
    )
    measured.notes.append(f"read {', '.join(read)}.")
    if unread := headings.unread(header, columns.values()):
        measured.notes.append(
            f"did not read {', '.join(repr(heading[:40]) for heading in unread[:_MOST_NAMED])}. "
            "If one is a delay, name it, as in --column first_token=HEADING."
        )
    if skipped:
        lines = ", ".join(skipped[:10] + ["…"] * (len(skipped) > 10))
        measured.notes.append(f"left out summaries, comments or other measures, on lines {lines}.")
    return measured


def _is_missing(cell: _Cell) -> bool:
    """A request that was cancelled reports 0 tokens."""
    return bool(_MISSING.fullmatch(cell.text) or (cell.name in COUNTS and _PLACEHOLDER.fullmatch(cell.text)))


def _split_first_sentences(measured: Measured) -> None:
    """That time counts from the request, so it holds both the first token and the first chunk."""
    has_first_tokens = bool(measured.values("first_token_ms"))
    for sample in measured.samples:
        if (sentence_ms := sample.pop("first_sentence_ms", None)) is None:
            continue
        if "first_token_ms" in sample or not has_first_tokens:
            token_ms = sample.setdefault("first_token_ms", sentence_ms)
            sample.setdefault("first_chunk_ms", max(0, sentence_ms - token_ms))


def _find_header(text: str, named: Mapping[str, str]) -> tuple[_Row, Iterator[_Row]]:
    """The row that names the most delays, with any delimiter, and the rest. A title may come before it."""
    candidates = (
        (
            len(headings.delays_in(row, named)) + (headings.value_place(row) is not None),
            len(row),
            -count,
            mark,
        )
        for mark in _DELIMITERS
        for count, (_, row) in enumerate(itertools.islice(_rows(text, mark), _LATEST_HEADER_ROW))
        if not any(_AMOUNT.fullmatch(cell) for cell in row)
    )
    found, _, place, delimiter = max(candidates, key=lambda one: one[:3], default=(0, 0, 0, ""))
    if not text.strip():
        raise AgentError("it is empty.")
    if not found:
        raise AgentError(
            "no column has a heading such as final_ms, first_token_ms, ttft or tts_ms. "
            "Name yours with --column, as in --column first_token=HEADING."
        )
    rows = itertools.islice(_rows(text, delimiter), -place, None)
    return next(rows), rows


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            yield reader.line_num, [_plain(cell) for cell in row]
    except csv.Error as error:
        raise AgentError(f"line {reader.line_num} is not part of a table: {error}.") from None


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().strip("\ufeff\u200b").replace("−", "-")


def _columns(line: int, header: list[str], named: Mapping[str, str]) -> dict[str, int]:
    """The place of each delay. There are none if each row says what its value is."""
    columns: dict[str, int] = {}
    for place, name in headings.delays_in(header, named):
        if columns.setdefault(name, place) != place:
            raise AgentError(
                f"line {line}: columns {columns[name] + 1} and {place + 1} are both {name}. "
                "Choose one with --column."
            )
    if absent := [heading for name, heading in named.items() if name not in columns]:
        raise AgentError(f"the header on line {line} has no column {absent[0][:40]!r}.")
    return columns


def _cells(line: int, row: list[str], header: list[str], columns: dict[str, int]) -> list[_Cell]:
    if any(row[len(header) :]):
        raise AgentError(
            f"line {line} has {len(row)} cells, and the header {len(header)}. "
            "Put quotes around a cell that has a comma."
        )
    row = [*row, *[""] * len(header)][: len(header)]
    found = [(place, name, headings.unit_ms(header[place])) for name, place in columns.items()]
    if columns.keys() <= {*COUNTS} and (place := headings.value_place(header)) is not None:
        name, unit_ms = headings.delay_of(dict(zip(header, row, strict=True)), header[place])
        found += [(place, name, unit_ms)] if name and not _PLACEHOLDER.fullmatch(row[place]) else []
    return [_Cell(line, place, header[place], row[place], name, unit_ms) for place, name, unit_ms in found]


def _decimal_mark(cells: Iterable[_Cell]) -> str | None:
    """As shown by the numbers that can be read in only one way."""
    numbers = (match["digits"] for cell in cells if (match := _AMOUNT.fullmatch(cell.text)))
    marks = {_last_mark(digits) for digits in numbers if not _TWO_WAYS.fullmatch(digits)} - {None}
    return marks.pop() if len(marks) == 1 else None


def _last_mark(digits: str) -> str | None:
    return next((character for character in reversed(digits) if character in ".,"), None)


def _value(cell: _Cell, mark: str | None, usual_unit_ms: int | None) -> float:
    no_number = cell.error(f"{cell.text[:40]!r} is not a number of 0 or more.")
    if not (match := _AMOUNT.fullmatch(cell.text)) or match["unit"].lower() not in ("", *UNITS_MS):
        raise no_number
    unit_ms = UNITS_MS.get(match["unit"].lower()) or cell.unit_ms or usual_unit_ms
    if not (factor := unit_ms if cell.name.endswith("_ms") else 1):
        raise cell.error(f"is {cell.text[:40]} in seconds or milliseconds? Add --unit s or --unit ms.")
    digits, power = match["digits"], match["power"] or ""
    if cell.name in COUNTS and _TWO_WAYS.fullmatch(digits):  # a count has no decimals
        digits = re.sub("[.,]", "", digits)
    # In seconds there is only one way, since no delay takes a thousand.
    point = mark if _TWO_WAYS.fullmatch(digits) and factor == 1 and not power else _last_mark(digits) or "."
    if not point:
        raise cell.error(f"{cell.text} may have decimals or thousands. Save it without thousands separators.")
    whole, _, decimals = digits.partition(point)
    if not (_WHOLE.fullmatch(whole) and re.fullmatch("[0-9]*", decimals)):
        raise no_number
    return factor * float(f"{re.sub(r'[^0-9]', '', whole) or 0}.{decimals}{power}")
