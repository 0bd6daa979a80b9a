"""Dates, and which of them may be a birth date."""

import re
from collections.abc import Iterator

from kg.masking.hints import Hinted

_FLAGS = re.VERBOSE | re.IGNORECASE
_REACH = 48  # characters in which a cue may stand before its number

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_MONTHS = "january february march april may june july august september october november december"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_YEAR = r"(?:(?:19|20)\d\d|'?\d\d)"
_DATE = Hinted(
    rf"""(?<![\w/])(?<!\d[.-]) (?:
        {_DAY} (?P<a>[-/.]) {_DAY} (?P=a) {_YEAR} | (?:19|20)\d\d (?P<b>[-/.]) [01]?\d (?P=b) {_DAY}
      | {_DAY} \ ?[-/.\ ]\ ? {_DAY} \ ?[-/.\ ]\ ? (?:19|20)\d\d | (?:19|20)\d\d [01]\d [0-3]\d
      | {_DAY} (?:st|nd|rd|th)? (?:\ of)? [-/.\s]? {_MONTH} [-/,\s]{{0,2}} {_YEAR}
      | {_MONTH} [-/\s] {_DAY} (?:st|nd|rd|th)? [-/,\s]{{1,2}} {_YEAR} | (?:19|20)\d\d [-\ ] {_MONTH} [-\ ] {_DAY}
    ) (?![^\WT_]|[-/.]\d|\ ?[cm]m\b)""",
    _FLAGS,
    words="|".join(name[:length] for name in _MONTHS.split() for length in (3, 4, 9)),
    shape=r"\d(?:\d{3}|[-/.]\d\d?[-/.]'?\d)",
)
_BIRTH = r"\b(?:d[./\ ]?[o0][./\ ]?b|birth\w*|born|delivered|b(?=\.)|bd)\b"
_AFTER_BIRTH = re.compile(rf"{_BIRTH}(?:(?!date|collect|receiv|report)[^\n]|date(?<=birth\ date)){{0,32}}\s*\Z", _FLAGS)
_PART_OF_BIRTH_DATE = Hinted(
    rf"""{_BIRTH} (?:[\s.:=(-]|date|year|in|on|the|is|was){{1,24}}
        (?P<date> (?:(?:{_DAY}|[a-z]+(?:-[a-z]+)?)(?:st|nd|rd|th)\ of\ )?
                  {_MONTH} (?:,?\ (?:of\ )?\d{{1,4}}(?:st|nd|rd|th)?){{1,2}}
                | \d[\d/.-]{{2,9}}\d )""",
    _FLAGS,
    words="dob|ob|do|b|bd|birth|birthdate|birthday|birthyear|born|delivered",
)
_EVENT = re.compile(
    r"""\b(?: on | dated? | of | from | since | until | in | to | time | \w{3,}ed | taken
           | rec'?v?d | coll | rcvd | recv | drawn | seen | sent | done
           | biopsy | surgery | procedure | operation | collection | service | report | addendum | amendment | lmp | dos
           | admission | discharge | receipt | death | autopsy | excision
           | resection | \w+omy | ct | mri | scan | smear | pap
        ) [\ \t.:,(=_-]* \Z""",
    _FLAGS,
)


def find_dates(text: str) -> Iterator[tuple[int, int, bool]]:
    """Each date, and whether it may be a birth date, as is any that its context doesn't give to another event."""
    dates = list(_DATE.finditer(text))
    births = {found[0] for found in dates if before(_AFTER_BIRTH, text, found.start())}
    for found in dates:
        yield *found.span(), found[0] in births or not before(_EVENT, text, found.start())
    for found in _PART_OF_BIRTH_DATE.finditer(text):
        yield *found.span("date"), True


def before(cue: re.Pattern[str], text: str, at: int) -> re.Match[str] | None:
    return cue.search(text, max(at - _REACH, 0), at)
