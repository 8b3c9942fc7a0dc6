"""The date that an LMS or a student has put in a file's path."""

import re

from passchoice.course.grading.submissions import STAMP

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*\.?"
# Only forms that cannot be misread: 2027-01-05-14-30-00, 20270105, and Jan 5, 2027 230 PM.
_NUMBERS = re.compile(
    r"(?<!\d)(20[2-9]\d)[-_.]?(0[1-9]|1[0-2])[-_.]?([0-2]\d|3[01])"
    r"(?:[-_ T]([01]\d|2[0-3])[-_.:]?([0-5]\d)(?:[-_.:]?([0-5]\d))?)?(?!\d)"
)
_WORDS = re.compile(
    rf"(?i)(?:(?<![a-z]){_MONTH} (\d\d?)|(?<!\d)(\d\d?) {_MONTH}),? (20\d\d)"
    r"(?: (\d\d?)[_:]?(\d\d)(?: ?([AP])M)?)?"
)


def without_dates(text: str) -> str:
    """The text without what could be mistaken for short ids. Bare digits may be a real id."""
    return _WORDS.sub(" ", _NUMBERS.sub(lambda date: date[0] if date[0].isdigit() else " ", text))


def named_date(path: str) -> str:
    """The outermost date in a path, as text that sorts; "" if there is none."""
    for part in path.split("/"):
        if date := _WORDS.search(part):
            month = _MONTHS.index((date[1] or date[4]).lower()) + 1
            hour = int(date[6] or 0)
            hour = hour % 12 + 12 * (date[8].upper() == "P") if date[8] else hour
            day, minute = int(date[2] or date[3]), int(date[7] or 0)
            return STAMP.format(int(date[5]), month, day, hour, minute, 0)
        if date := _NUMBERS.search(part):
            return STAMP.format(*(int(number or 0) for number in date.groups()))
    return ""
