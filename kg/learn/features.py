"""What a model sees of a report: words, pairs of words, findings and fields, each with its place in the text.

A feature is a number: its family in the top bits and a hash in the rest. So a model needs no vocabulary, and neither
it nor the cache of features holds a word of any report.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from kg.knowledge import tags as T
from kg.knowledge.vocabulary import Vocabulary
from kg.model import FIELDS, Assertion, Case, Finding, Kind, Section, Span
from kg.pipeline import Pipeline
from kg.text.passage import Passage
from kg.text.sections import Placed

Features = NDArray[np.uint32]
Integers = NDArray[np.int64]


class Family(IntEnum):
    WORD = 0
    BIGRAM = 1
    STATED_WORD = 2  # this and the next two say whether the word is affirmed, denied or history
    STATED_STEM = 3
    STATED_PAIR = 4  # two stems that are near each other in a sentence, in either order
    FINDING = 5
    FIELD = 6
    FIELD_AT_SITE = 7  # 30 mm is large in a thyroid and small in a kidney


HASH_BITS = 29
_AFFIRMED, _DENIED, _PAST = range(3)
_MARKS = {Assertion.ABSENT: _DENIED, Assertion.HISTORY: _PAST}
_STEM = 5  # letters, so that calcified meets calcification
_NEAR = 5  # stems
_IDLE = T.THE + T.BE + T.PREPOSITION + T.AND + T.OR + T.THEY + T.WHICH + T.CARRIER + T.NO + T.NOT + T.LETTER + T.CODE
# Findings decide where they can. This is for the words that make no finding.
_DENIAL = T.pattern("[NO NOT] [^BUT SEMICOLON COLON WHICH AFFIRM]+")
_ASSERTED = (Kind.DIAGNOSIS, Kind.FEATURE, Kind.MARKER, Kind.PHRASE)
_STEPS = (0, 1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 40, 50, 70, 100)
_ENDING = re.compile(r"(?<=...)(?:(?<=([^ls]))\1)?(?:ing|ed|e)$")
_CATEGORY = re.compile(r"([TNMG])(\d)|[TNM](?:is|a)|IV|I+")


class Sentence(NamedTuple):
    start: int
    end: int
    section: int  # counted within the report


class Document(NamedTuple):
    """Parallel arrays, an element for each time that a feature occurs. One that has no place starts at -1."""

    features: Features
    starts: Integers
    ends: Integers
    sentences: list[Sentence]

    def bag(self) -> Features:
        return np.unique(self.features)

    def within(self, start: int, end: int) -> Features:
        return np.unique(self.features[(self.starts >= start) & (self.ends <= end)])

    def around(self, start: int, end: int) -> tuple[Span, Span]:
        """The whole sentences that a span touches, and their whole sections."""
        touched = [each for each in self.sentences if each.start < end and each.end > start]
        sections = {each.section for each in touched}
        wider = [each for each in self.sentences if each.section in sections]
        if not touched:
            return Span(start, end), Span(start, end)
        return Span(touched[0].start, touched[-1].end), Span(wider[0].start, wider[-1].end)


def document_of(text: str, case: Case, pipeline: Pipeline) -> Document:
    passage, outline = pipeline.outline(text)
    placed = list(outline)
    stated = [*_findings(case, pipeline.vocabulary), *_fields(case)]
    parts = [*_words(passage, placed, case.findings), np.array(stated, np.int64).reshape(-1, 3).T]
    features, starts, ends = np.concatenate(parts, axis=1)
    sentences, number, before = [], 0, None
    for first, stop, section, _ in placed:
        number, before = number + (section is not before), section
        sentences.append(Sentence(*passage.span(first, stop), number))
    return Document(features.astype(np.uint32), starts, ends, sentences)


def families(features: Features) -> Features:
    return features >> HASH_BITS


def _words(passage: Passage, placed: Sequence[Placed], findings: Sequence[Finding]) -> Iterator[Integers]:
    """Rows of features, starts and ends."""
    sentence, mark = np.full(len(passage.tags), -1), np.full(len(passage.tags), _AFFIRMED)
    for number, (first, stop, *_) in enumerate(placed):
        sentence[first:stop] = number
        for found in _DENIAL.finditer(passage.tags, first, stop):
            mark[found.start() : found.end()] = _DENIED
    for finding in findings:
        if finding.kind in _ASSERTED:
            inside = slice(bisect_right(passage.ends, finding.start), bisect_right(passage.starts, finding.end - 1))
            mark[inside] = _MARKS.get(finding.assertion, _AFFIRMED)
    for first, stop, section, _ in placed:
        if section is Section.HISTORY:
            mark[first:stop] = _PAST

    item = np.repeat(np.arange(len(sentence)), [len(entry.words) for entry in passage.entries])
    codes = np.array([_codes(word) for entry in passage.entries for word in entry.words], np.uint64)
    word, stem = (codes >> 32).astype(np.uint32), codes.astype(np.uint32)
    starts, ends, sentence = np.array(passage.starts)[item], np.array(passage.ends)[item], sentence[item]
    marks = mark[item].astype(np.uint32)

    def rows(family: Family, hashes: Features, left: Integers, right: Integers) -> Integers:
        return np.stack([(hashes >> (32 - HASH_BITS)) | (family << HASH_BITS), starts[left], ends[right]])

    def pairs(among: Integers, gap: int) -> tuple[Integers, Integers]:
        left, right = among[:-gap], among[gap:]
        together = sentence[left] == sentence[right]
        return left[together], right[together]

    every = np.flatnonzero(sentence >= 0)
    yield rows(Family.WORD, word[every], every, every)
    left, right = pairs(every, 1)
    yield rows(Family.BIGRAM, _mixed(word[left], word[right]), left, right)
    idle = np.array([tag in _IDLE for tag in passage.tags])[item]
    telling = np.flatnonzero((sentence >= 0) & ~idle & (stem > 0))
    stem = _mixed(stem, marks)
    yield rows(Family.STATED_WORD, _mixed(word, marks)[telling], telling, telling)
    yield rows(Family.STATED_STEM, stem[telling], telling, telling)
    for gap in range(1, _NEAR + 1):
        left, right = pairs(telling, gap)
        low, high = np.minimum(stem[left], stem[right]), np.maximum(stem[left], stem[right])
        yield rows(Family.STATED_PAIR, _mixed(low, high), left, right)


@lru_cache(maxsize=1 << 17)
def _codes(word: str) -> int:
    """The hashes of a word and of its stem, side by side. Only letters make a stem."""
    stem = crc32(_ENDING.sub("", word)[:_STEM].encode()) if word.isalpha() else 0
    return crc32(word.encode(errors="replace")) << 32 | stem


def _mixed(first: Features, second: Features) -> Features:
    mixed = first * np.uint32(0x9E3779B1) + second
    return (mixed ^ mixed >> 15) * np.uint32(0x85EBCA6B)


def _findings(case: Case, vocabulary: Vocabulary) -> Iterator[tuple[int, int, int]]:
    for finding in case.findings:
        for name in _names(finding, vocabulary):
            yield _numbered(Family.FINDING, name), finding.start, finding.end


def _names(finding: Finding, vocabulary: Vocabulary) -> Iterator[str]:
    named_only = finding.kind in (Kind.SITE, Kind.PROCEDURE)
    state = Assertion.PRESENT if named_only else finding.status or finding.assertion
    head = f"{finding.kind} {state}"
    if concept := vocabulary.concepts.get(finding.concept or ""):
        for term in (concept.label,) if state is Assertion.ABSENT else concept.ancestors:
            yield f"{state} {finding.test or ''} {term}"
        for detail in filter(None, (finding.site, finding.origin, finding.subject and finding.subject.concept)):
            yield from (f"{state} {concept.label} {detail}", f"{head} {detail}")
    if finding.kind is Kind.NODES:
        yield f"{head} {'negative' if str(finding.value).startswith('0/') else 'positive'}"
    elif finding.kind is Kind.MARGIN:
        yield from (head, *(f"{head} {name}" for name in finding.qualifiers))
    elif not named_only and finding.measures != "other":
        about = finding.measures or (finding.concept if finding.kind is Kind.MARKER else "")
        for amount in (finding.value, finding.percent):
            yield from (f"{head} {about} {value}" for value in (() if amount is None else _values(amount)))


def _fields(case: Case) -> Iterator[tuple[int, int, int]]:
    site = case.fields["site"].value if "site" in case.fields else None
    for name in FIELDS:
        if not (field := case.fields.get(name)):
            yield _numbered(Family.FIELD, f"{name} is not stated"), -1, -1
            continue
        places = [(case.findings[index].start, case.findings[index].end) for index in field.evidence[:3]]
        for start, end in places or [(-1, -1)]:
            for value in _values(field.value):
                yield _numbered(Family.FIELD, f"{name} {value}"), start, end
                if site and name != "site":
                    yield _numbered(Family.FIELD_AT_SITE, f"{name} {value} {site}"), start, end


@lru_cache(maxsize=1 << 12)
def _values(value: str | float) -> tuple[str, ...]:
    """A number as the steps that it is over and under, and a category with the wider ones."""
    if not isinstance(value, str):
        return tuple(f"over {step}" if value > step else f"up to {step}" for step in _STEPS)
    if not (found := _CATEGORY.match(value)):
        return (value,)
    steps = range(4) if found[1] else ()
    return value, found[0], *(f"{found[1]} {'over' if int(found[2]) > step else 'up to'} {step}" for step in steps)


@lru_cache(maxsize=1 << 16)
def _numbered(family: Family, name: str) -> int:
    return crc32(name.encode()) >> (32 - HASH_BITS) | family << HASH_BITS
