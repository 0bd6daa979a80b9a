"""Whom and which specimen a clause is about: this one, an earlier one, or a relative."""

import re

from kg.findings.stance import HISTORY, PLAIN, PRESENT, Stance
from kg.knowledge import tags as T
from kg.terms.senses import YEAR
from kg.text.passage import Passage
from kg.triples.clause import Clause

_SHIFT = T.pattern("[HISTORY RELATIVE]")
_ANOTHER_SPECIMEN = T.pattern("HISTORY [MODIFIER THE METHOD]{0,4}? [PROCEDURE PIECE BLOCK PLAIN METHOD]")
_IS_NOW = T.pattern("[^BE]{1,16} [AND BUT] THEY? BE ADVERB")
_WHICH = T.pattern("HISTORY MODIFIER{0,3} [PROCEDURE PIECE TUMOR] (?:OPEN [^CLOSE]* CLOSE)? COMMA? WHICH $")
_IN_A_YEAR = T.pattern("IN NUMBER COMMA? [THE THEY]")
_PAST = {"was", "were", "had", "showed"}
_DATED = T.pattern("THE (?=. MODIFIER{0,2} [PROCEDURE PIECE TUMOR ORIGIN])")
_EARLIER = re.compile(f"initial|original|previous|prior|earlier|{YEAR.pattern}")
_BE = T.pattern("BE")
_SPECIMEN_WORDS = {"case", "report", "study", "analysis", "test"}
_TRACES = {"site", "cavity", "scar", "bed", "tract", "change"}  # what an earlier procedure has left in this specimen


def frame_of(passage: Passage, clause: Clause, last: Stance, setting: Stance) -> Stance:
    """`last` is that of the clause before, which goes on through one that has no subject of its own."""
    tags, entries = passage.tags, passage.entries
    for shift in _SHIFT.finditer(tags, clause.first, clause.object_stop):
        at = shift.start()
        if shift[0] == T.RELATIVE:
            return Stance(PRESENT, shift.span(), relative=True)
        if entries[at].value == "clause" and T.OPEN not in tags[clause.first : at] and not _compares(tags, at, clause):
            return Stance(PRESENT, shift.span(), earlier=HISTORY)
        found = _ANOTHER_SPECIMEN.match(tags, at, clause.object_stop) if entries[at].value == "specimen" else None
        if found and _is_specimen(passage, found.end() - 1, clause.object_stop) and _is_source(tags, at, clause):
            return Stance(PRESENT, found.span(), earlier=HISTORY)
    if tags[clause.relation - 1] == T.WHICH and (
        named := _WHICH.search(tags, max(0, clause.relation - 14), clause.relation)
    ):
        if entries[named.start()].value == "specimen":
            return Stance(PRESENT, named.span(), earlier=HISTORY)
    if _IN_A_YEAR.match(tags, clause.first) and entries[clause.relation].words[0] in _PAST:
        if YEAR.fullmatch(entries[clause.first + 1].value):
            return Stance(PRESENT, (clause.first, clause.first + 2), earlier=HISTORY)
    if T.ADVERB in tags[clause.relation : clause.relation_stop]:  # "… was originally called"
        if any(entry.value == "earlier" for entry in entries[clause.relation : clause.relation_stop]):
            return Stance(PRESENT, (clause.relation, clause.relation_stop), earlier=HISTORY)
    if entries[clause.relation].words[0] in ("was", "were"):
        if _turns_to_now(passage, clause.relation) or _tested_earlier(passage, clause):
            return Stance(PRESENT, (clause.relation, clause.relation + 1), earlier=HISTORY)
    goes_on = clause.subject == clause.subject_stop and T.AFFIRM not in tags[clause.first : clause.object_stop]
    completes = tags[clause.first - 1] == T.BE  # "The earlier biopsy was ER negative"
    return last if goes_on or completes else setting


def setting_of(passage: Passage, before: tuple[int, int], first: int, stop: int) -> Stance:
    """A marker's result in the past tense, right after a sentence about an earlier specimen, is that specimen's."""
    tags, entries = passage.tags, passage.entries
    if T.MARKER in tags[first:stop] and (named := _ANOTHER_SPECIMEN.search(tags, *before)):
        verbs = {entries[found.start()].words[0] for found in _BE.finditer(tags, first, stop)}
        if entries[named.start()].value == "specimen" and verbs and verbs <= {"was", "were"}:
            if T.PROCEDURE in named[0] and _is_specimen(passage, named.end() - 1, before[1]):
                return Stance(PRESENT, named.span(), earlier=HISTORY)
    return PLAIN


def _turns_to_now(passage: Passage, verb: int) -> bool:
    """ "It was positive in the core and is now negative"."""
    found = _IS_NOW.match(passage.tags, verb + 1)
    return found is not None and passage.entries[found.end() - 1].words == ("now",)


def _tested_earlier(passage: Passage, clause: Clause) -> bool:
    """ "The original tumor was HER2 positive", "on the 2018 biopsy PR was negative"."""
    if T.MARKER not in passage.tags[clause.first : clause.object_stop + 1]:
        return False
    if passage.quote(clause.first, clause.first + 2).lower() == "at diagnosis":
        return True
    named = _DATED.finditer(passage.tags, clause.first, clause.relation)
    return any(_EARLIER.fullmatch(passage.entries[found.end()].words[0]) for found in named)


def _is_specimen(passage: Passage, noun: int, stop: int) -> bool:
    if passage.tags[noun] == T.PLAIN and passage.entries[noun].words[0] not in _SPECIMEN_WORDS:
        return False
    return noun + 1 >= stop or passage.entries[noun + 1].words[0] not in _TRACES


def _compares(tags: str, at: int, clause: Clause) -> bool:
    """This specimen is the topic of "the tumor resembles that of the prior biopsy" and "the mass from a boy has"."""
    if at < clause.subject_stop:
        return T.FROM in tags[clause.first : at] and T.SHOWS in tags[clause.relation : clause.relation_stop]
    return any(tag in tags[clause.first : at] for tag in T.PURPOSE + T.AFFIRM + T.FROM) and at > clause.relation


def _is_source(tags: str, at: int, clause: Clause) -> bool:
    """The earlier specimen is the clause's subject, or where it saw something."""
    before = tags[max(clause.first, at - 3) : at].rstrip(T.THE)
    if T.PURPOSE in tags[clause.first : at] or before.endswith((T.AFFIRM, T.WITH, T.TO)):
        return False
    if T.HISTORY in tags[clause.first : at]:
        return False  # that cue has its own reach
    return at < clause.subject_stop or (before.endswith(T.IN) and clause.relation < clause.relation_stop)
