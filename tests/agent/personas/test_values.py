"""Times, days, parties and names, as people say them."""

from datetime import date

import pytest

from agent.errors import AgentError
from agent.personas import clock, restaurant
from agent.personas.desk import Desk, MemoryRecords
from agent.personas.slots import ClockTime, Count, Day, Name
from agent.personas.slots.mention import normalised


def said(slot, text):
    return [mention.value for mention in slot.mentions(normalised(text)) if mention.sure]


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ("twenty-five past six", ["6:25"]),
        ("at five to nine in the evening", ["8:55 pm"]),
        ("a quarter of eight", ["7:45"]),
        ("half eight", ["8:30"]),
        ("17:05", ["5:05 pm"]),
        ("nineteen thirty", ["7:30 pm"]),
        ("for two six forty five", ["6:45"]),
        ("eightish", ["8:00"]),
        ("12 tonight", ["12 am"]),
        ("half past noon", ["12:30 pm"]),
        ("for four tonight", []),
        ("by 15 minutes", []),
        ("from 5 to 6 people", []),
        ("晚上差一刻八点", ["7:45 pm"]),
        ("中午十二点半", ["12:30 pm"]),
    ],
)
def test_times(text, times):
    assert said(ClockTime(), text) == times


def test_opening_hours_decide_the_half_of_the_day():
    assert [ClockTime(("7 am", "3 pm")).checked(text) for text in ("8", "2")] == ["8 am", "2 pm"]
    assert ClockTime(("6 pm", "2 am")).checked("1") == "1 am"
    with pytest.raises(ValueError, match="between 7 am and 3 pm"):
        ClockTime(("7 am", "3 pm")).checked("5")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the day after tomorrow", "2030-01-01"),
        ("on Monday", "2029-12-31"),
        ("next Sunday", "2030-01-06"),
        ("Tuesday next week", "2030-01-01"),
        ("a week on Tuesday", "2030-01-08"),
        ("the twenty-first of March", "2030-03-21"),
        ("for 2 on Dec 31 at 7", "2029-12-31"),
        ("Friday the 4th", "2030-01-04"),
        ("Christmas Eve", "2030-12-24"),
        ("two weeks from tomorrow", "2030-01-14"),
        ("in three weeks", "2030-01-20"),
        ("the second Tuesday of April", "2030-04-09"),
        ("the last Saturday of next month", "2030-01-26"),
        ("the Friday after Easter", "2030-04-26"),
        ("the night before Thanksgiving", "2030-11-27"),
        ("tommorrow", "2029-12-31"),
        ("Wensday", "2030-01-02"),
        ("Monday January 8", ""),
        ("in April", ""),
        ("中秋节", "2030-09-12"),
        ("下个月五号", "2030-01-05"),
        ("三月的第一个周五", "2030-03-01"),
        ("两周后", "2030-01-13"),
        ("February 30", ""),
        ("3/4", ""),
        ("下周五", "2030-01-04"),
        ("星期天", "2029-12-30"),
        ("周3", "2030-01-02"),
        ("二月十四号", "2030-02-14"),
        ("13月1号", ""),
    ],
)
def test_days_counted_from_sunday_30_december_2029(monkeypatch, text, expected):
    monkeypatch.setattr(clock, "today", lambda: date(2029, 12, 30))
    assert said(Day(), text) == [expected]


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("my wife and I would like", 2),
        ("me and three friends", 4),
        ("two adults, a child and a baby", 4),
        ("just me", 1),
        ("three couples", 6),
        ("for 2 people, I think", 2),
        ("我和我爸妈", 3),
    ],
)
def test_parties(text, size):
    assert said(Count(people=True), text) == [size]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("under Okonkwo tomorrow please", ["Okonkwo"]),
        ("for Dr Li at 7", ["Dr Li"]),
        ("this is for Friday", []),
        ("the name is John Carr, that's K-E-double R", ["John Kerr", "John Kerr"]),
        ("at 8 p.m. I think", []),
        ("我叫张伟", ["张伟"]),
    ],
)
def test_names(text, names):
    assert said(Name(), text) == names


def test_a_hosted_model_names_a_row_in_words():
    desk = Desk(MemoryRecords(), "en")
    for time in ("7 pm", "9 pm"):
        restaurant.book_table(desk, 2, time)
    with pytest.raises(AgentError, match="Which do you mean: for 2 at 7 pm; for 2 at 9 pm"):
        restaurant.cancel_booking(desk, "for two")
    restaurant.cancel_booking(desk, "the 7 pm booking")
    assert [row.details["time"] for row in desk.rows("booking")] == ["9 pm"]
