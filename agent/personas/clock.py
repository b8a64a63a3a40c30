"""The time and date where this computer is."""

from datetime import date, datetime

from dateutil import tz


def now() -> datetime:
    return datetime.now(tz.gettz(":"))  # not the zone of this process, which Django sets to UTC


def today() -> date:
    return now().date()
