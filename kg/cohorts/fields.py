"""The forms that compare a field: `pt = T3`, `site = C50`, `tumor_size_mm > 20`, `date >= 2020-01-01`."""

import calendar
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from typing import NamedTuple

from kg.cohorts.criteria import SIGNS, CriteriaError, Criterion
from kg.graph.results import Value
from kg.knowledge.vocabulary import Concept, Vocabulary

COMPARISON = "<=|>=|!=|[<>=]"
SIGN_WORDS = {"=": "", "!=": "other than ", "<": "under ", "<=": "at most ", ">": "over ", ">=": "at least "}

_SYSTEMS = {
    name.lower(): name for name in ("Nottingham", "Fuhrman", "ISUP", "WHO", "FIGO", "FNCLCC", "Edmondson", "nuclear")
}
_GRADES = ("G1", "G2", "G3", "G4")
_OTHER_SCALE = {"G1": "grade = low", "G3": "grade = high", "low": "grade = G1", "high": "grade >= G3"}
_ROMAN = ("I", "II", "III", "IV")
_PREFIXES = {"y": "staged after treatment", "r": "staged at a recurrence"}
_CATEGORY = re.compile(r"(?i)(y?r?)p?([TNM]?)([0-4]|is|a)(mi|[a-d][12]?)?")
_LAST = {"T": 4, "N": 3, "M": 1}
_BEHAVIORS = ("benign", "uncertain", "in situ", "malignant")
_RESULTS = ("positive", "negative", "equivocal")


class _Asked(NamedTuple):
    field: str
    sign: str
    value: str
    term: Callable[[str], Concept]
    vocabulary: Vocabulary

    def wrong(self, expected: str) -> CriteriaError:
        return CriteriaError(f"{self.field} is {expected}, and not {self.value!r}")

    def only(self, *signs: str) -> None:
        if self.sign not in signs:
            raise CriteriaError(f"{self.field} {self.value} can only be compared with {' or '.join(signs)}")

    def says(self, subject: str, value: Value) -> str:
        return f"{subject} is {SIGN_WORDS[self.sign]}{value}"

    def among(self, scale: Sequence[str], value: str) -> tuple[str, ...]:
        """The steps of a scale that compare so with this one."""
        chosen = tuple(step for at, step in enumerate(scale) if SIGNS[self.sign](at, scale.index(value)))
        if not chosen:
            raise CriteriaError(f"no {self.field} is {SIGN_WORDS[self.sign]}{value}")
        return chosen


def number(typed: str, complaint: str) -> float:
    if not re.fullmatch(r"[0-9]{1,9}(?:\.[0-9]{1,4})?|\.[0-9]{1,4}", typed):
        raise CriteriaError(complaint)
    return float(typed)


def _choice(subject: str, choices: Sequence[str], asked: _Asked) -> Criterion:
    same = {"positive": "present", "negative": "absent"} if "absent" in choices else {}
    value = same.get(asked.value.lower(), asked.value.lower())
    if value not in choices:
        raise asked.wrong(f"{', '.join(choices[:-1])} or {choices[-1]}")
    asked.only("=", "!=")
    return Criterion(asked.says(subject, value), (asked.field,), asked.among(choices, value))


def _count(subject: str, asked: _Asked) -> Criterion:
    count = number(asked.value, str(asked.wrong("a number")))
    return Criterion(asked.says(subject, f"{count:g}"), (asked.field,), bounds=((asked.sign, count),))


def _size(asked: _Asked) -> Criterion:
    digits, unit = re.findall(r"(.*?) ?(mm|cm|)$", asked.value.lower())[0]
    if not unit and asked.field == "size":
        raise CriteriaError(f"give the size its unit: size {asked.sign} {asked.value} mm")
    size = round(number(digits, str(asked.wrong("a number of mm or cm"))) * (10 if unit == "cm" else 1), 4)
    return Criterion(asked.says("the tumor's size", f"{size:g} mm"), ("tumor_size_mm",), bounds=((asked.sign, size),))


def _site(asked: _Asked) -> Criterion:
    code = asked.value.upper()
    if not re.fullmatch(r"C[0-9]{2}(?:\.?[0-9])?", code):
        return _named("the primary site", "arisesIn", "site", asked)
    if len(code) > 3:
        raise CriteriaError(f"a site's code has three characters: use {code[:3]}, or the name of the site")
    if not (name := asked.vocabulary.topography.get(code)):
        raise CriteriaError(f"no site has the code {code}")
    asked.only("=", "!=")
    return Criterion(asked.says("the primary site", f"{code} ({name})"), ("site",), bounds=((asked.sign, code),))


def _named(subject: str, edge: str, kind: str, asked: _Asked) -> Criterion:
    if (concept := asked.term(asked.value)).kind != kind:
        raise CriteriaError(f"{concept.label} is a {concept.kind}, and {asked.field} takes a {kind}")
    asked.only("=")
    return Criterion(asked.says(subject, concept.label), (edge,), (concept.label,))


def _histology(asked: _Asked) -> Criterion:
    if not re.fullmatch(r"[89][0-9]{3}", asked.value):
        raise asked.wrong("four digits of ICD-O-3, such as 8500 (behavior is a field of its own)")
    return Criterion(asked.says("the histology code", asked.value), ("histology",), bounds=((asked.sign, asked.value),))


def _category(asked: _Asked) -> Criterion:
    """T3 includes T3a. A category after treatment or at a recurrence must be asked for with its prefix."""
    letter = asked.field[1].upper()
    found = _CATEGORY.fullmatch(asked.value)
    scale = [f"{letter}{step}" for step in ("0", *(("a", "is") if letter == "T" else ()), *range(1, _LAST[letter] + 1))]
    if not found or found[2].upper() not in ("", letter) or (stem := letter + found[3].lower()) not in scale:
        raise asked.wrong(f"a category such as {letter}1, {letter}1a or yp{letter}1")
    prefix, value = found[1].lower(), stem + (found[4] or "").lower()
    if value != stem:
        asked.only("=")
    values = tuple(f"{prefix}p{step}" for step in ((value,) if value != stem else asked.among(scale, value)))
    when = " and ".join(_PREFIXES[each] for each in prefix) or "without a y or r prefix"
    kin = () if prefix else tuple((f"{asked.field} {asked.sign} {p}p{value}", why) for p, why in _PREFIXES.items())
    return Criterion(f"{asked.says(f'p{letter}', value)} ({when})", ("classified",), values, kin=kin)


def _stage(asked: _Asked) -> Criterion:
    scale = ("0", *_ROMAN)
    if not (found := re.fullmatch(r"(IV|I{1,3}|[0-4])([A-C][12]?)?", asked.value.upper())):
        raise asked.wrong("a stage group such as II or IIB")
    stem, detail = scale[int(found[1])] if found[1].isdigit() else found[1], found[2] or ""
    if detail:
        asked.only("=")
    steps = (stem + detail,) if detail else asked.among(scale, stem)
    return Criterion(asked.says("the stage group", stem + detail), ("classified",), tuple(f"stage {s}" for s in steps))


def _grade(asked: _Asked) -> Criterion:
    found = re.fullmatch(rf"(?:({'|'.join(_SYSTEMS)}) )?(?:g?([1-4])|(iv|i{{1,3}})|(low|high))", asked.value.lower())
    if not found:
        raise asked.wrong(f"G1 to G4, low or high, perhaps after a system ({', '.join(_SYSTEMS.values())})")
    system, digit, roman, level = found.groups()
    if level:
        asked.only("=", "!=")
    value = level or f"G{digit or _ROMAN.index(roman.upper()) + 1}"
    steps = asked.among(("low", "high") if level else _GRADES, value)
    if not system:
        kin = tuple((other, "graded on the other scale") for step, other in _OTHER_SCALE.items() if step in steps)
        return Criterion(f"{asked.says('the grade', value)} (by any system)", ("grade",), steps, kin=kin)
    name = _SYSTEMS[system]
    return Criterion(asked.says(f"the {name} grade", value), ("classified",), tuple(f"{name} {step}" for step in steps))


def _gleason(asked: _Asked) -> Criterion:
    """Scores are ordered by their sum, and then by their first pattern: 4+3 is over 3+4."""
    ranks = {f"{a}+{b}": (a + b, a) for a in range(1, 6) for b in range(1, 6)}
    value = asked.value.replace(" ", "")
    if value in ranks:
        scores = asked.among(sorted(ranks, key=lambda score: ranks[score]), value)
    elif value in (sums := [str(total) for total in range(2, 11)]):
        wanted = asked.among(sums, value)
        scores = (*wanted, *(score for score, (total, _) in ranks.items() if str(total) in wanted))
    else:
        raise asked.wrong("a score such as 3+4, or a sum such as 7")
    return Criterion(asked.says("the Gleason score", value), ("gleason",), scores)


def _grade_group(asked: _Asked) -> Criterion:
    """The ISUP groups of Gleason scores. A bare sum of 7 is in none."""
    groups: dict[str, str] = {"8": "4", "9": "5", "10": "5"} | dict.fromkeys("23456", "1")
    groups |= {f"{a}+{b}": groups.get(str(a + b), "2" if a < b else "3") for a in range(1, 6) for b in range(1, 6)}
    if asked.value not in (scale := tuple("12345")):
        raise asked.wrong("1 to 5")
    wanted = asked.among(scale, asked.value)
    scores = tuple(score for score, group in groups.items() if group in wanted)
    return Criterion(asked.says("the Gleason score's grade group", asked.value), ("gleason",), scores)


def _origin(asked: _Asked) -> Criterion:
    origin = _choice("the tumor", ("primary", "metastatic", "recurrent"), asked)
    spread = (("metastasis", "where a primary tumor has spread"),)
    return replace(origin, kin=spread) if origin.values == ("metastatic",) else origin


def _date(asked: _Asked) -> Criterion:
    """A year or a month stands for all its days."""
    found = re.fullmatch(r"([0-9]{4})(?:-([0-9]{2})(?:-([0-9]{2}))?)?", asked.value)
    try:
        year, month, day = (int(part) if part else None for part in found.groups()) if found else (0, 0, 0)
        first = date(year or 0, 1 if month is None else month, 1 if day is None else day)
        last = date(first.year, month or 12, day or calendar.monthrange(first.year, month or 12)[1])
    except ValueError:
        raise asked.wrong("a day, a month or a year: 2020-03-01, 2020-03 or 2020") from None
    if asked.sign == "!=":
        raise CriteriaError(f"write: not {asked.field} = {asked.value}")
    start, end = first.isoformat(), last.isoformat()
    bounds = (
        ((">=", start), ("<=", end))
        if asked.sign == "="
        else ((asked.sign, start if asked.sign in ("<", ">=") else end),)
    )
    when = {"=": "{}", "<": "before {}", "<=": "{} or earlier", ">": "after {}", ">=": "{} or later"}[asked.sign]
    return Criterion(f"the report is dated {when.format(asked.value)}", ("date",), bounds=bounds)


# Each field with its reader and an example.
FIELD_FORMS: dict[str, tuple[Callable[[_Asked], Criterion], str]] = {
    "diagnosis": (partial(_named, "the tumor's own name", "diagnosis", "diagnosis"), "diagnosis = seminoma"),
    "site": (_site, "site = C50"),
    "specimen": (partial(_named, "the specimen's site", "sampledFrom", "site"), "specimen = liver"),
    "histology": (_histology, "histology = 8500"),
    "behavior": (partial(_choice, "the behavior", _BEHAVIORS), "behavior = in situ"),
    "origin": (_origin, "origin = metastatic"),
    "laterality": (partial(_choice, "the side", ("left", "right", "bilateral")), "laterality = left"),
    "grade": (_grade, "grade = G3"),
    "gleason": (_gleason, "gleason >= 4+3"),
    "grade_group": (_grade_group, "grade_group >= 3"),
    "pt": (_category, "pt = T3"),
    "pn": (_category, "pn >= N1"),
    "pm": (_category, "pm = M1"),
    "stage": (_stage, "stage = IIB"),
    "tumor_size_mm": (_size, "tumor_size_mm > 20"),
    "size": (_size, "size > 2 cm"),
    "nodes_examined": (partial(_count, "the number of nodes examined"), "nodes_examined >= 12"),
    "nodes_positive": (partial(_count, "the number of positive nodes"), "nodes_positive > 0"),
    "margin": (partial(_choice, "the final margin, for invasive tumor,", _RESULTS[:2]), "margin = positive"),
    "lvi": (partial(_choice, "lymphovascular invasion", ("present", "absent")), "lvi = present"),
    "pni": (partial(_choice, "perineural invasion", ("present", "absent")), "pni = absent"),
    "er": (partial(_choice, "ER", _RESULTS), "er = positive"),
    "pr": (partial(_choice, "PR", _RESULTS), "pr = negative"),
    "her2": (partial(_choice, "HER2", _RESULTS), "her2 = equivocal"),
    "sex": (partial(_choice, "the patient", ("female", "male", "other")), "sex = female"),
    "age": (partial(_count, "the patient's age"), "age < 40"),
    "date": (_date, "date >= 2020-01-01"),
    "year": (_date, "year = 2020"),
}  # fmt: skip

_COMPARED = re.compile(rf"([a-z][a-z2_ ]*?) ?(==|{COMPARISON}) ?(.*)", re.IGNORECASE)
# What pathologists write without a sign, and the comparison that it means.
_SHORT = [
    (re.compile(pattern, re.IGNORECASE), meaning)
    for pattern, meaning in {
        r"(y?r?p?([TNM])(?:[0-4](?:mi|[a-d][12]?)?|is|a))": r"p\2 = \1",
        rf"({'|'.join(_SYSTEMS)})(?: grade ?| )({COMPARISON})? ?(g?[1-4]|iv|i+|low|high)": r"grade \2 \1 \3",
        r"(grade group|grade|stage|gleason)(?: score)? ([0-9][\w+ ]*|g[0-9]|[iv]\w*)": r"\1 = \2",
        r"gleason(?: score| =)? ([1-5] ?\+ ?[1-5]) ?= ?[0-9]+": r"gleason = \1",
        r"well[ -]differentiated": "grade = G1",
        r"moderately[ -]differentiated": "grade = G2",
        r"poorly[ -]differentiated": "grade = G3",
        r"(?:lymph )?nodes?[ -]?(?:positive|\+)|positive (?:lymph )?nodes?": "nodes_positive > 0",
        r"(?:lymph )?nodes?[ -]?(?:negative|-)|negative (?:lymph )?nodes?": "nodes_positive = 0",
        rf"tumou?r size ?({COMPARISON}.*)": r"size \1",
        r"(left|right|bilateral)(?:[ -]sided)?": r"laterality = \1",
        r"(female|male)": r"sex = \1",
        r"(low|high)[ -]grade": r"grade = \1",
        r"(positive|negative) margins?|margins?[ -](positive|negative)": r"margin = \1\2",
    }.items()
]


def read_field(typed: str, term: Callable[[str], Concept], vocabulary: Vocabulary) -> Criterion | None:
    """None unless the form is about a field."""
    for pattern, meaning in _SHORT:
        if short := pattern.fullmatch(typed):
            typed = short.expand(meaning).replace("  ", " = ")
            break
    if not (found := _COMPARED.fullmatch(typed)):
        return None
    field, sign, value = found[1].lower().replace(" ", "_"), found[2].replace("==", "="), found[3].strip('" ')
    if field not in FIELD_FORMS:
        if "%" in value or vocabulary.find(found[1]) or field.endswith(("_ihc", "_score")):
            return None
        raise CriteriaError(f"there is no field {found[1]!r}; the fields are {', '.join(FIELD_FORMS)}")
    if field in ("er", "pr", "her2") and value[:1].isdigit():
        return None  # a percentage
    if not value:
        raise CriteriaError(f"a value is missing, as in: {FIELD_FORMS[field][1]}")
    return FIELD_FORMS[field][0](_Asked(field, sign, value, term, vocabulary))
