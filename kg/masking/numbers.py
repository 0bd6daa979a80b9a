"""Record, accession and phone numbers, and e-mail addresses."""

import re
from collections.abc import Callable, Iterator

from kg.masking.dates import before
from kg.masking.hints import Hinted

_Spans = Iterator[tuple[int, int]]
_FLAGS = re.VERBOSE | re.IGNORECASE

_DIGITS = r"\d\d\d"
_DASH = r"[-‐‑–]"
# Letters and digits with their inner punctuation, from the first piece on.
_JOINT = rf"(?: {_DASH} | [_.] | /(?![a-zµ]) | (?<=\d):(?=[^\W_]{{4}}|[A-Z]+:) | (?<=:[A-Z]{{2}}): )"
_CHECK_DIGIT = r"(?:(?<=\d{6})\(\w\))?"
_CODE = re.compile(
    rf"(?<![^\W_]) (?=[^\s\d.]{{0,16}}\.?\d) [^\W_]++ (?:{_JOINT}[^\W_]++){{0,8}} {_CHECK_DIGIT}", re.VERBOSE
)
_GROUPS = re.compile(
    r"(?:[ ](?:\d{2,}(?:-\d+)*|(?<=\d{4} )\d|[A-Z]\b(?![./']))(?![\w/:%]|[.,]\d|[ -]?(?:[cm]m|y|x)\b|-?\ ?year)){1,4}"
)
_DECIMAL = re.compile(r"\d\.\d\d?(?:x[\d.]+)*(?:[cm]m)?")
_SIGN = r"(?:no|nr|num|number|numbers|id|ids|identifier|ref|\#)"
_LABEL = re.compile(
    rf"""(?<!\w) (?=[\w\#])
        (?: (?: m\.?r\.?n | mr | urn? | ssn? | nhs | chi | nhi | csn | fin | pid | empi | npi | ohip | phn | hn | id
                | identifier | accession(?:ed)? | accn? | acct | account | medicare | medicaid | med\.?\ ?rec | barcode
                | requisition | encounter | social\ security | medical\ record | health\ card | chart | licen[cs]e
                | (?P<phone> phone | telephone | tel | ph | fax | mobile | mob | cell(?=[.:\ ]*(?:\#|no|:)) | pager
                           | beeper | bleep | ext | extension(?=\ $) | call | callback )
                | (?: record | case | hospital | hosp | unit | patient | pt | lab | laboratory | path | pathology
                    | report | specimen | order | visit | episode | billing | member | policy | insurance | health
                    | card | file | registration | reference | req | sample | surgical | outside | autopsy | serial
                    | our | your | folder | passport ) [.\ ]* {_SIGN} ) s?
         | \# )
        (?: [\s.:\#=(_-] | (?:{_SIGN}(?<!\#)|is|was|as|at|of|in|ending)\b )*+
        (?P<prefix>(?-i:[A-Z]{{1,4}})[\ ,])? \Z""",
    _FLAGS,
)
_SHORT_ACCESSION = re.compile(rf"[A-Z]{{1,4}}{_DASH}?(\d\d)(?:{_DASH}|/)(\d{{1,4}})[A-Z]?")
_SPACED_NUMBER = Hinted(
    r"(?<![\w.,-])(?:\d{3} \d\d \d{4}|\d{2,4} \d{3,5} \d{3,4}|\d{4} \d{4,})(?![\w%]|[.,]\d)", re.NOFLAG, shape=_DIGITS
)
_SPACED_ACCESSION = Hinted(
    r"\b(?!CD|CK)[A-Z]{1,3}[ -]?[012]\d(?: ?- ?| )\d{4,7}\b|\b[A-Z]{1,3} [012]?\d-\d{4,7}\b", re.NOFLAG, shape=_DIGITS
)
# What science numbers: variants, transcripts, loci, articles, and the codes of terminologies.
_SCIENCE = re.compile(
    r"""[cgpmr]\. | N[MPCGR]_ | ENS[GTP] | COS[MV] | rs\d | chr[\dXY] | 10\.\d{4}/
       | (?:CD|CK|AE)\d | D\d\d?S\d | \d*[pq]\d
       | [A-Z]\d+_[A-Z]\d | (?:[A-Z\d]+-)?[A-Z]\d{2,4}[A-Z]$ | [ycrp]*T[\dXx]\w*N[\dXx]
       | (?:M?-?\d{4}/\d | (?:[MTCDEF]|P[1-9I])-?\d{5} | 8[5-8]\d{3}(?:[xX-]\w{1,2})? | \d{1,3}000)$""",
    re.VERBOSE,
)
# Sizes, counts, times, ranges, blocks and diagnosis codes: short numbers, however many.
_QUANTITY = re.compile(r"(?:\D*+(?:\d{1,3}|(?:19|20)\d\d|\d\d?00)(?!\d))*+\D*")
_GROUPED = re.compile(
    rf"""(?:[A-Z]+{_DASH}?)? \d{{2,3}} (?:{_DASH}[A-Z]*\d{{2,3}}){{2,}}\b
       | (?:\d\d|20\d\d) {_DASH}? [A-Z]{{1,4}} {_DASH}? \d{{3}} | [A-Z]{{1,4}} {_DASH}? (?:19|20)\d\d [-/] \d""",
    re.VERBOSE,
)
_SCIENCE_LABEL = re.compile(r"\b(?:pmid|doi|snomed(?:\ ct)?|loinc|cpt|clone|lot|chr\w+)\W{0,3}$", _FLAGS)
_UNIT = re.compile(r"\s?(?:%|[cmuµ]m\b|m?g\b|grams?|m[lL]\b|cells|copies|bp\b|c?Gy\b|/\s?[a-zµ]{1,2}L?\b|[nup]g|I?U\b)")

_PHONE = Hinted(
    rf"""(?<![\w.-]) (?:
        (?:\+?1[-.\ ]?)? (?:\(\d{{3}}\)[-\ ]?|\d{{3}}(?:{_DASH}|[./\ ])\s?) \d{{3}}(?:{_DASH}|[.\ ])\s?\d{{4}}
      | \+\d{{1,3}}(?:[-.\ ]?\(\d{{1,4}}\))?(?:[-.\ ]?\d){{7,12}}
      | \(?0\d{{1,4}}\)?[-\ ]\d{{3,4}}[-\ ]?\d{{3,4}} | 0\d(?:[.\ ]\d\d){{4}}
      | [2-9]\d\d-\d{{4}}(?<!00) | x\d{{4,5}}(?<!00)
    ) (?:,?\ ?(?:x|ext\.?)\ ?\d{{1,5}})? (?![\w%]|[-.]\d)""",
    _FLAGS,
    shape=r"[\d+](?:\d\d|(?<=\+)\d|\d(?:[. ]\d\d){4})",
)
_EMAIL = re.compile(r"(?<![\w.+'%-])[\w.+'%-]{1,64}(?:@|\ ?[(\[]at[)\]]\ ?)[\w-]+(?:\.[\w-]+)+")


def find_contacts(text: str) -> _Spans:
    yield from (found.span() for found in _PHONE.finditer(text) if not _UNIT.match(text, found.end()))
    if "@" in text or "at]" in text or "(at)" in text:
        yield from (found.span() for found in _EMAIL.finditer(text))


def find_numbers(text: str, dates: set[int], is_term: Callable[[str], bool]) -> _Spans:
    """`dates` has the starts of the dates, which are numbers only under a label."""
    for pattern in (_SPACED_ACCESSION, _SPACED_NUMBER):
        yield from (found.span() for found in pattern.finditer(text) if found.start() not in dates)
    for found in _CODE.finditer(text):
        code, (start, end) = found[0], found.span()
        if _DECIMAL.fullmatch(code):
            continue
        groups = _GROUPS.match(text, end)
        if (len(code) < 3 and not groups) or (len(code) < 8 and _UNIT.match(text, end)):
            continue
        if (label := before(_LABEL, text, start)) and _fits(label, code):
            yield label.start("prefix") if label["prefix"] else start, groups.end() if groups else end
        elif start not in dates and _identifies(code) and not (is_term(code) or before(_SCIENCE_LABEL, text, start)):
            yield start, end


def _identifies(code: str) -> bool:
    """Without a label, a code of five digits or more is an identifier unless it has the form of something else."""
    if _SCIENCE.match(code):
        return False
    if short := _SHORT_ACCESSION.fullmatch(code):
        is_range_of_blocks = code[1].isdigit() and short[1][0] != "0" and 0 < int(short[2]) - int(short[1]) < 25
        return not is_range_of_blocks
    if re.search(r"\d\.\d{1,2}(?!\d)|^0\.", code) and not re.search(r"(?<!\.)\d{5}|\d{6}", code):
        return False
    return sum(map(str.isdigit, code)) >= 5 and bool(_GROUPED.match(code) or not _QUANTITY.fullmatch(code))


def _fits(label: re.Match[str], code: str) -> bool:
    """Parts and blocks are numbered too, and invasion has an extension."""
    digits = sum(map(str.isdigit, code))
    if label[0].startswith("#"):
        return digits >= 4 and not re.fullmatch(r"\d{1,2}-\d{1,2}|.*\.\d.*", code)
    if label["phone"]:
        return digits >= 2 and not re.search(r"^\d\.\d+$|^\d\d?/", code)
    is_a_key = re.search(r"(?i)(?:mrn|id)\s*(?::|\.\.)", label[0]) and "specimen" not in label[0].lower()
    return digits >= (1 if is_a_key else 2 if code.isdigit() else 3) and not re.fullmatch(r"\d\.\d+", code)
