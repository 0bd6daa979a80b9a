"""Postal addresses: streets, boxes, and towns with their codes."""

import re
from collections.abc import Iterator

from faker.providers.address.en_US import Provider as UnitedStates

_WORD = r"(?:(?:St|Mt|Ft|[NSEW])\.|[A-ZÀ-Þ][\w'’-]*+)"
_TOWN = rf"{_WORD}(?:[ ](?:(?:upon|on|de|la|of)[ ])?{_WORD}){{0,2}}"
_STATE_NAME = "|".join(name for state in UnitedStates.states for name in (state, state.upper()))
_STATE = rf"(?:{_STATE_NAME}|{'|'.join(UnitedStates.states_abbr)}|DC|PR|NSW|VIC|QLD|TAS|ACT|SA|[A-Z]\.[A-Z]\.)"
_ZIP = r"\d{5}(?:-\d{4})?"
_POSTCODE = r"(?:[A-Z]{1,2}\d[A-Z\d]?[ ]\d[ABD-HJLNP-UW-Z]{2}|[A-Z]\d[A-Z][ ]?\d[A-Z]\d)"
_UNIT = r"(?:(?i:apt|apartment|suite|ste|unit|flat|floor|fl|lot|bldg|building|room|rm|box)\.?[ ]?\#?|\#)[ ]?(?:[A-Z]?-?\d+-?[A-Z]?|[A-Z])\b"
_STREETS = (
    "street|st|avenue|ave|road|rd|boulevard|blvd|lane|drive|court|place|terrace|circle|crescent|close|way|parkway|"
    "pkwy|highway|hwy|trail|square|plaza|gardens|grove|mews|parade|pike|turnpike|broadway|esplanade|quay"
)
_DOUBTFUL_STREETS = (
    "Dr|Ln|Ct|Pl|Ter|Cir|Sq|Loop|Row|Run|Walk|Path|Hill|Ridge|Park|Rise|View|Green|Cove|Crossing|Alley|Bend"
)
_NUMBER = r"(?:\d{1,6}[A-Za-z]?(?:[-/]\d{1,4})?|One(?=[ ][A-Z][a-z]))"
_STREET = rf"""(?:{_UNIT},?[ ])? (?:
    {_NUMBER},?[ ] (?:(?:{_WORD}|\d+(?i:st|nd|rd|th))\s){{1,4}} (?:(?=[A-Z])(?i:{_STREETS})|(?:{_DOUBTFUL_STREETS})(?!\.?[ ][A-Z][a-z])|(?:DR|LN|CT|PL)(?=\.?\s?(?:{_UNIT}|,?\s*{_TOWN},?[ ]{_STATE}\b)))\b (?:\.?[ ](?:[NS][EW]?|[EW]|North|South|East|West)\b)?
  | {_NUMBER}[ ] (?:[a-z]+[ ]){{1,3}} (?:street|avenue|ave|road|rd|boulevard|blvd|lane|drive)\b
  | (?:{_NUMBER}[ ])? (?i:(?:county|state)[ ](?:road|route|highway)|rural[ ]route|highway|RR(?=[ ]\d+,?[ ]box))[ ]\d+
  | (?:[A-Z][a-z]+[ ]){{1,2}} (?:Street|Avenue|Road|Boulevard|Lane|Drive|Terrace|Crescent|Parkway|Highway)\b
  | (?i:p\.?[ ]?o\.?[ ]box|post[ ]office[ ]box)[ ]\d+
  | (?:{_NUMBER},?[ ])? (?i:rue|calle|avenida|rua|camino|paseo)[ ](?:(?:de|des|du|la|del|los|las)[ ]){{0,2}}{_TOWN}(?:,?[ ]\d{{1,4}}\b)?
  | [A-ZÄÖÜ][\w-]+(?:stra(?:ss|ß)e|straat|weg|gasse|gatan|laan)[ ]\d+[a-z]?\b
)"""
_NEXT = r"(?:\.?,[ ]*\r?\n?[ ]*|\.?[ ]*\r?\n[ \t]*|\.?[ ]{1,2})"
_CODED_TOWN = rf"""(?: {_TOWN} ,?[ ]{{1,2}} (?: {_STATE}\.?,?[ ]{{1,2}}(?:{_ZIP}|\d{{4}}) | (?:{_TOWN},?[ ]{{1,2}})?{_POSTCODE} ) )\b"""
_ADDRESS = re.compile(
    rf"""(?<![\w.]) {_STREET} (?:{_NEXT}{_UNIT})?
        (?: (?:{_NEXT}{_TOWN}(?=[,\r\n]))?? {_NEXT} (?: {_CODED_TOWN} | {_POSTCODE} | {_TOWN},?[ ]{_STATE}\b | \d{{4,5}}[ ]{_TOWN} )
          | (?: (?:\.?,[ ]|[ ]in[ ]) {_TOWN} (?![ ]?[:\#]) ){{1,2}} (?:[ ]\d{{4,6}}\b)? )?""",
    re.VERBOSE,
)
_STREET_WORD = re.compile(
    rf"\b(?:(?i:{_STREETS}|box|route|rue|calle|avenida|rua|camino|paseo)|{_DOUBTFUL_STREETS}|DR|LN|CT|PL)\b|(?:stra(?:ss|ß)e|straat|weg|gasse|gatan|laan)\b"
)
_TOWN_WITH_CODE = re.compile(
    # Before a town with its code, anything that starts with a number is the street.
    rf"""\b (?: {_NUMBER},?[ ] (?:[\w.'\#-]+,?[ ]){{0,5}} [\w.'\#-]+ (?:,[ ]|,?[ ]*\r?\n[ ]*) )?
        (?: {_TOWN},?[ ]{{1,2}}{_STATE}\.?,?[ ]{{1,2}}{_ZIP} | (?:{_TOWN},?\s)?{_POSTCODE} )\b""",
    re.VERBOSE,
)
_ANY_CODE = re.compile(rf"[ ]\d{{5}}\b|\b{_POSTCODE}\b")
_LABELLED = re.compile(
    r"""\b(?:address|addr|residence|city|town|zip(?:[ ]?code)?|post(?:al)?[ ]?code|street|county)(?:[ ]\d)?\.?[ ]?(?::|\.{2,})[ \t]*
        (?P<value> (?:(?![A-Za-z.]+(?:[ ](?:name|no|number|id|of[ ]birth))?\.?[ ]?[:\#](?![ ]?\d+[A-Z]?,))[^\s|]+[ ]?){1,14} )""",
    re.VERBOSE | re.IGNORECASE,
)
_HOME = re.compile(
    rf"""\b(?i:lives|living|lived|resides|residing|resident|home|moved|relocated)(?i:[ ]alone)?[ ](?i:in|at|on|of|near|to)[ ]
        (?P<value> (?:{_NUMBER}[ ])? (?![A-Z]+\b){_TOWN} (?:(?:,|[ ]in)[ ]{_TOWN}){{0,2}} )""",
    re.VERBOSE,
)


def find_addresses(text: str) -> Iterator[tuple[int, int]]:
    for hint, pattern in ((_STREET_WORD, _ADDRESS), (_ANY_CODE, _TOWN_WITH_CODE)):
        if hint.search(text):
            yield from (found.span() for found in pattern.finditer(text))
    for pattern in (_LABELLED, _HOME):
        yield from (
            (found.start("value"), found.start("value") + len(found["value"].rstrip()))
            for found in pattern.finditer(text)
        )
