"""From the text of criteria to their tree: `and`, `or`, `not` and brackets around the forms."""

import re
import unicodedata
from dataclasses import replace

from kg.cohorts.criteria import And, Criteria, CriteriaError, Criterion, Not, Or
from kg.cohorts.forms import SHORTHANDS, UnknownTerm, read_form
from kg.cohorts.phrases import read_phrase
from kg.cohorts.suggestions import near_terms
from kg.knowledge.vocabulary import Vocabulary

MAX_CRITERIA = 4000  # characters
_DEEPEST = 20
_LONGEST = 8  # operators and brackets that one term may hold, as "head and neck" and "t(11;14)" do
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys("“”„", '"') | {"’": "'", "≥": ">=", "≤": "<=", "≠": "!="}
)
_BREAK = re.compile(r'"[^"]*"|([()]|(?<![^\s()"])(?:and|or|not|but)(?![^\s()"]))', re.IGNORECASE)
_QUOTED = re.compile(r'" ?([^"]+?) ?"')
_LOOSE_BEFORE = re.compile(r"\b(?:or|not)\Z", re.IGNORECASE)
_LOOSE_AFTER = re.compile(r"or\b", re.IGNORECASE)
_OPERATOR = re.compile(r'\s*([()]|(?:and|or|not|but)(?![^\s()"]))', re.IGNORECASE)


def parse(text: str, vocabulary: Vocabulary) -> Criteria:
    if len(text) > MAX_CRITERIA:
        raise CriteriaError(f"criteria may have at most {MAX_CRITERIA:,} characters")
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).split())
    if not text.isprintable():
        raise CriteriaError("the criteria hold a character that can't be printed")
    if not text:
        raise CriteriaError("give some criteria, such as: lymphoma and CD30+")
    if text.count('"') % 2:
        raise CriteriaError("a quotation mark is not closed")
    parser = _Parser(text, vocabulary)
    criteria = parser.alternatives(0)
    if rest := text[parser.at :].strip():
        raise CriteriaError("a bracket is closed but not opened" if rest[0] == ")" else f"put AND or OR before: {rest}")
    return criteria


class _Parser:
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.text, self.vocabulary, self.at = text, vocabulary, 0
        self.breaks = [*(found.start() for found in _BREAK.finditer(text) if found[1]), len(text)]

    def takes(self, *operators: str) -> bool:
        found = _OPERATOR.match(self.text, self.at)
        if found and found[1].lower() in operators:
            self.at = found.end()
            return True
        return False

    def alternatives(self, depth: int) -> Criteria:
        parts = [self.conjunction(depth)]
        while self.takes("or"):
            parts.append(self.conjunction(depth))
        return Or(tuple(parts)) if parts[1:] else parts[0]

    def conjunction(self, depth: int) -> Criteria:
        parts = [self.operand(depth)]
        while self.takes("and", "but"):
            parts.append(self.operand(depth))
        return And(tuple(parts)) if parts[1:] else parts[0]

    def operand(self, depth: int) -> Criteria:
        if depth > _DEEPEST:
            raise CriteriaError(f"criteria may be nested at most {_DEEPEST} deep")
        if self.takes("not"):
            return Not(self.operand(depth + 1))
        if not self.takes("("):
            return self.form()
        inner = self.alternatives(depth + 1)
        if not self.takes(")"):
            rest = self.text[self.at :].strip()
            raise CriteriaError(f"put AND or OR before: {rest}" if rest else "a bracket is not closed")
        return inner

    def form(self) -> Criteria:
        """The longest stretch that is one form, since a term may hold the very words that join forms."""
        start = self.at
        ends = [end for end in self.breaks if end >= start][:_LONGEST]
        if not self.text[start : ends[0]].strip():
            before = self.text[:start].strip()
            raise CriteriaError(f"a criterion is missing after: {before}" if before else "a criterion must come first")
        for end in reversed(ends[1:]):
            if _is_whole(self.text[start:end]):
                try:
                    return self._read(end)
                except CriteriaError:
                    continue
        try:
            return self._read(ends[0])
        except UnknownTerm as error:
            raise self._unknown(error, start) from None

    def _read(self, end: int) -> Criteria:
        typed = self.text[self.at : end].strip()
        try:
            form = self._one(typed)
        except CriteriaError:
            quoted = _QUOTED.fullmatch(typed)
            if not (phrase := read_phrase(quoted[1] if quoted else typed, self._one, self.vocabulary)):
                raise
            # In "ER+ or PR+ carcinoma", the carcinoma may be meant for both.
            if not quoted and (_LOOSE_BEFORE.search(self.text, 0, self.at) or _LOOSE_AFTER.match(self.text, end)):
                whole = f"{self.text[: self.at]} ({typed}){self.text[end:] and ' '}{self.text[end:]}".strip()
                raise CriteriaError(
                    f"is {typed!r} one thing? Beside OR or NOT, put brackets around it, or join its parts with AND",
                    (whole,),
                ) from None
            form = phrase
        self.at = end
        return form

    def _one(self, typed: str) -> Criteria:
        shorthand = SHORTHANDS.get(typed.strip('"').lower().replace("-", " "))
        if shorthand and not self.vocabulary.find(typed):
            return parse(shorthand, self.vocabulary)
        form = read_form(typed, self.vocabulary)
        return replace(form, text=typed) if isinstance(form, Criterion) else form

    def _unknown(self, error: UnknownTerm, start: int) -> CriteriaError:
        near = near_terms(error.term, self.vocabulary)
        before, rest = self.text[:start], self.text[start:]
        advice = f"did you mean {' or '.join(near)}?" if near else "criteria are joined with AND or OR"
        mended = (before + rest.replace(error.term, label, 1) for label in near if error.term in rest)
        return CriteriaError(f"the vocabulary has no term {error.term!r}; {advice}", tuple(mended))


def _is_whole(stretch: str) -> bool:
    depth = 0
    for character in stretch:
        depth += (character == "(") - (character == ")")
        if depth < 0:
            return False
    return depth == 0
