"""Identifiers, dates, sex and age, as people and systems write them."""

import math
import re
from contextlib import suppress
from datetime import UTC, date, datetime

from kg.readers.limits import MAX_ID, ReportError

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_MISSING = frozenset(("", "-", "--", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "unknown", "\\n"))
_ERROR_CELL = re.compile(r"#(?:div/0!|value!|ref!|name\?|num!|null!|#+)")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+")
_TIME = re.compile(
    r"(?:,? +(?:at +)?|T|(?<=\d{4}):)(?:\d{1,2}(?::|\.\d\d\.(?=\d\d\b))\d\d.*|\d{4,6}(?<=\d{8} \d{4}))$"
    r"|(?<=^\d{8})\d{4,6}$"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]*", re.IGNORECASE)
_WORDS = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|\bof\b|(?<=sep)t\b")
_NUMERIC = re.compile(r"(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(\d{4}|\d\d)\.?")
_FORMS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y", "%d%b%Y")
_SEXES = {
    **dict.fromkeys(("f", "female", "woman"), "female"),
    **dict.fromkeys(("m", "male", "man"), "male"),
    **dict.fromkeys(("o", "other", "a", "x", "intersex", "nonbinary", "non-binary"), "other"),
    **dict.fromkeys(("u", "n", "unk", "not stated", "not specified", "unspecified")),
}
_AGE = re.compile(r"(\d{1,3})(?:[.,]\d+)? *(?:\+|(y|mo|m|w|d)[a-z/. -]*)?")
_PER_YEAR = {"mo": 12, "m": 12, "w": 52, "d": 365}


def missing(value: object) -> bool:
    """Whether it is what databases and spreadsheets write for no value."""
    if not isinstance(value, str) or len(value) > 100:
        return value is None or (isinstance(value, float) and math.isnan(value))
    return (word := value.strip().lower()) in _MISSING or bool(_ERROR_CELL.fullmatch(word))


def identifier(key: str, value: object) -> str | None:
    if value is None:
        return None
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if not isinstance(value, str | int) or isinstance(value, bool):
        raise ReportError(f'"{key}" must be a string or a whole number')
    name = str(value).strip()
    if len(name) > MAX_ID or _UNPRINTABLE.search(name):
        raise ReportError(f'"{key}" must be one line of at most {MAX_ID} printable characters')
    if _ROUNDED.fullmatch(name):
        raise ReportError(f'a spreadsheet has rounded "{key}" to a form like 1.2E+11; export that column as text')
    return name or None


def day(value: object, order: str | None = None, key: str = "date") -> date | None:
    """`order` is "dmy" or "mdy". Without it, a date that can be read both ways is an error."""
    if missing(value) or (written := str(value).strip()[:100]).startswith("0000-00-00"):  # MySQL's for none
        return None
    with suppress(ValueError):
        return datetime.fromisoformat(written).date()
    written = _TIME.sub("", _WEEKDAY.sub("", written))
    with suppress(ValueError):
        return date.fromisoformat(written)
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", written):
        raise ReportError(f'"{key}" is a spreadsheet\'s day number; format that column as dates and save it again')
    if numbers := _NUMERIC.fullmatch(written):
        first, second, year = map(int, numbers.groups())
        if not (order := order or date_order(written)) and first != second:
            raise ReportError(
                f'"{key}" could have the day or the month first; say which with --dates dmy or --dates mdy, '
                "or write it in ISO 8601, as 2024-03-01"
            )
        with suppress(ValueError):
            year += 2000 if year < 100 else 0
            found = date(year, second, first) if order == "dmy" else date(year, first, second)
            return _past(found) if len(numbers[3]) == 2 else found
    else:
        words = re.sub(r"[-/., ]+", " ", _WORDS.sub("", written.lower())).strip()
        for form in _FORMS:
            with suppress(ValueError):
                found = datetime.strptime(words, form).date()
                return _past(found) if "%y" in form else found
    raise ReportError(f'"{key}" is no day{f" in the order {order}" if order else ""}; write it as 2024-03-01')


def date_order(written: str) -> str | None:
    """The only order in which a date such as 25/03/2024 can be read."""
    if numbers := _NUMERIC.match(_WEEKDAY.sub("", written)):
        return "dmy" if int(numbers[1]) > 12 else "mdy" if int(numbers[2]) > 12 else None
    return None


def _past(short: date) -> date:
    """A year of two digits is in the last hundred years."""
    year = date.today().year
    return short.replace(year=year - (year - short.year) % 100)


def moment(written: str) -> str | None:
    """A time in a form that sorts, in UTC where it has a zone."""
    try:
        found = datetime.fromisoformat(written)
        return (found.astimezone(UTC) if found.tzinfo else found).replace(tzinfo=None).isoformat()
    except ValueError, OverflowError:
        return None


def sex(value: object) -> str | None:
    if missing(value):
        return None
    if (word := str(value).strip().lower()) not in _SEXES:
        raise ReportError('"sex" is not F, M, female, male, other or unknown; --column sex= leaves it out')
    return _SEXES[word]


def coded_sex(code: str) -> str | None:
    return _SEXES.get(code.strip().lower())


def age(value: object) -> int | None:
    """Whole years. De-identified data's ">89" and "90+" are 90."""
    if missing(value):
        return None
    with suppress(ValueError):
        value = f"{float(str(value)):.3f}"
    found = _AGE.fullmatch(re.sub(r"^> *89$", "90", str(value).strip().lower()))
    if not found or (years := int(found[1]) // _PER_YEAR.get(found[2], 1)) > 130:
        raise ReportError('"age" is no number of years; --column age= leaves it out')
    return years


def age_on(birth: date | None, when: date | None) -> int | None:
    if not (birth and when):
        return None
    years = when.year - birth.year - ((when.month, when.day) < (birth.month, birth.day))
    return years if 0 <= years <= 130 else None
