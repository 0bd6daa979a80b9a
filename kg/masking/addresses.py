"""Postal addresses: streets, boxes, and towns with their codes."""

from collections.abc import Iterator

from faker.providers.address.en_US import Provider as UnitedStates

from kg.masking.hints import Hinted

_WORD = r"(?:(?:St|Mt|Ft|[NSEW])\.|[A-ZÀ-Þ][\w'’-]{0,30}+)"
_TOWN = rf"{_WORD}(?:[ ](?:(?:upon|on|de|la|of)[ ])?{_WORD}){{0,2}}"
_STATE_NAME = "|".join(name.replace(" ", "[ ]") for state in UnitedStates.states for name in (state, state.upper()))
_STATE = rf"(?:{_STATE_NAME}|{'|'.join(UnitedStates.states_abbr)}|DC|PR|NSW|VIC|QLD|TAS|ACT|SA|[A-Z]\.[A-Z]\.)"
_ZIP = r"\d{5}(?:-\d{4})?"
_POSTCODE = r"(?:[A-Z]{1,2}\d[A-Z\d]?[ ]\d[ABD-HJLNP-UW-Z]{2}|[A-Z]\d[A-Z][ ]?\d[A-Z]\d)"
_UNIT = r"""(?: (?i:apt|apartment|suite|ste|unit|flat|floor|fl|lot|bldg|building|room|rm|box)\.?[ ]?\#? | \# ) [ ]?
    (?:[A-Z]?-?\d+-?[A-Z]?|[A-Z])\b"""
_STREETS = """street|st|avenue|ave|road|rd|boulevard|blvd|lane|drive|court|place|terrace|circle|crescent|close|way
    |parkway|pkwy|highway|hwy|trail|square|plaza|gardens|grove|mews|parade|pike|turnpike|broadway|esplanade|quay"""
_DOUBTFUL = "Dr|Ln|Ct|Pl|Ter|Cir|Sq|Loop|Row|Run|Walk|Path|Hill|Ridge|Park|Rise|View|Green|Cove|Crossing|Alley|Bend"
_BEFORE_ITS_NAME, _AFTER_ITS_NAME = "rue|calle|avenida|rua|camino|paseo", "strasse|straße|straat|weg|gasse|gatan|laan"
_NUMBER = r"(?:\d{1,6}[A-Za-z]?(?:[-/]\d{1,4})?|(?:One|Two|Three|Four|Five|Six|Seven|Eight|Nine|Ten)(?=[ ][A-Z][a-z]))"
_HOUSE = rf"(?:The[ ]{_WORD}|{_TOWN}[ ](?:House|Cottage|Farm|Lodge|Building|Towers?|Apartments|Manor))"
_STREET = rf"""(?:{_UNIT},?[ ])? (?:{_HOUSE},\s)? (?:
    {_NUMBER},?[ ] (?:(?:{_WORD}|\d+(?i:st|nd|rd|th))\s){{1,4}}
    (?: (?=[A-Z])(?i:{_STREETS}) | (?:{_DOUBTFUL})(?!\.?[ ](?!Apt|Unit|Suite)[A-Z][a-z])
      | (?:DR|LN|CT|PL) (?=\.?\s?(?:{_UNIT}|,?\s*{_TOWN},?[ ]{_STATE}\b)) )\b
    (?:\.?[ ](?:[NS][EW]?|[EW]|North|South|East|West)\b)?
  | {_NUMBER}[ ] (?:[a-z]+[ ]){{1,3}} (?:street|avenue|ave|road|rd|boulevard|blvd|lane|drive)\b
  | (?:{_NUMBER}[ ])? (?i:(?:county|state)[ ](?:road|route|highway)|rural[ ]route|highway
    |(?:RR|HCR?)(?=[ ]\d+,?[ ]box))[ ]\d+
  | (?:[A-Z][a-z]+[ ]){{1,2}} (?:Street|Avenue|Road|Boulevard|Lane|Drive|Terrace|Parkway|Highway)\b
  | (?i:p\.?[ ]?o\.?[ ]box|post[ ]office[ ]box)[ ]\d+
  | (?:{_NUMBER},?[ ])? (?i:{_BEFORE_ITS_NAME})[ ] (?:(?:de|des|du|la|del|los|las)[ ]){{0,2}} {_TOWN}
    (?:,?[ ]\d{{1,4}}\b)?
  | [A-ZÄÖÜ][\w-]{{1,30}}(?:{_AFTER_ITS_NAME})[ ]\d+[a-z]?\b
)"""
_NEXT = r"(?:\.?,[ ]*\r?\n?[ ]*|\.?[ ]*\r?\n[ \t]*|\.?[ ]{1,2})"
_CODED_TOWN = rf"""{_TOWN},?[ ]{{1,2}}
    (?: {_STATE}\.?,?[ ]{{1,2}}(?:{_ZIP}|\d{{4}}) | (?:{_TOWN},?[ ]{{1,2}})?{_POSTCODE} )\b"""
_ADDRESS = rf"""(?<![\w.]) {_STREET} (?:{_NEXT}{_UNIT})?
    (?: (?:{_NEXT}{_TOWN}(?=[,\r\n]))??
        {_NEXT} (?: {_CODED_TOWN} | {_POSTCODE} | {_TOWN},?[ ]{_STATE}\b | \d{{4,5}}[ ]{_TOWN} )
      | (?: (?:\.?,[ ]|[ ]in[ ]) {_TOWN} (?![ ]?[:\#]) ){{1,2}} (?:[ ]\d{{4,6}}\b)? )?"""
# Before a town with its code, anything that starts with a number is the street.
_TOWN_WITH_CODE = rf"""\b (?: {_NUMBER},?[ ] (?:[\w.'\#-]{{1,30}},?[ ]){{0,5}} [\w.'\#-]{{1,30}}
        (?:,[ ]|,?[ ]*\r?\n[ ]*) )?
    (?: {_TOWN},?[ ]{{1,2}}{_STATE}\.?,?[ ]{{1,2}}{_ZIP} | (?:{_TOWN},?\s)?{_POSTCODE} )\b"""
_LABEL = r"address|addr|residence|city|town|zip|zipcode|postcode|postal|street|county|birthplace"
_NEXT_KEY = r"[A-Za-z.]+(?:[ ](?:name|no|number|id|of[ ]birth))?\.?[ ]?[:\#](?![ ]?\d+[A-Z]?,)"
_LABELLED = rf"""(?i: \b(?:{_LABEL}) (?:[ ](?:\d|code))? \.?[ ]?(?::|\.{{2,}}+) [ \t]*+
    (?P<value> (?:(?!{_NEXT_KEY})[^\s|]++[ ]?){{1,14}} ) )"""
_HOME = "lives|living|lived|resides|residing|resident|home|moved|relocated|born|visiting"
_AT_HOME = rf"""\b(?i:{_HOME})(?i:[ ]alone)?[ ](?i:in|at|on|of|near|to|from)[ ]
    (?P<value> (?:{_NUMBER}[ ])? (?![A-Z]+\b|\w+[ ]\d){_TOWN} (?:(?:,|[ ]in)[ ]{_TOWN}){{0,2}} )"""

_PATTERNS = [
    Hinted(
        _ADDRESS,
        words=f"{_STREETS}|box|route|{_BEFORE_ITS_NAME}|{_DOUBTFUL}",
        shape=rf" \d(?:{'|'.join(rf'(?<={ending} .)' for ending in _AFTER_ITS_NAME.split('|'))})",
    ),
    Hinted(_TOWN_WITH_CODE, shape=r"\d(?:\d{4}|[A-Z]{2}\b|[A-Z]\d\b)"),
    Hinted(rf"\b{_TOWN},[ ](?:{_STATE_NAME})\b", words="|".join(state.split()[-1] for state in UnitedStates.states)),
    Hinted(_LABELLED, words=_LABEL),
    Hinted(_AT_HOME, words=_HOME),
]


def find_addresses(text: str) -> Iterator[tuple[int, int]]:
    for pattern in _PATTERNS:
        for found in pattern.finditer(text):
            start = found.start(found.lastgroup or 0)
            yield start, start + len(found[found.lastgroup or 0].rstrip())
