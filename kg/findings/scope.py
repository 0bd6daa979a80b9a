"""Assertions: what each relation and cue says, and how far it reaches."""

from typing import NamedTuple

from kg.knowledge import tags as T
from kg.knowledge.ontology import Relation
from kg.model import Assertion, Status
from kg.text.passage import Passage
from kg.triples.clause import Clause

PRESENT, ABSENT, POSSIBLE, HISTORY, UNSTATED = Assertion


class Stance(NamedTuple):
    """What a sentence says of one of its items."""

    assertion: Assertion
    cue: tuple[int, int] | None = None  # the items that say it
    relation: Relation | None = None
    earlier: Assertion | None = None  # HISTORY where it is said of another specimen
    relative: bool = False

    def settled(self, history: bool, tested: bool) -> tuple[Assertion, Status | None]:
        """The assertion, and why it doesn't stand. An earlier negative test is history; an earlier "no X" is absent."""
        if self.assertion is UNSTATED:
            return UNSTATED, Status.PENDING
        if self.relative:
            return HISTORY if self.assertion is PRESENT else self.assertion, Status.RELATIVE
        if not (history or self.earlier) or self.assertion is POSSIBLE:
            return self.assertion, None
        if self.assertion is ABSENT:
            return HISTORY if tested else ABSENT, Status.EARLIER_NEGATIVE
        return HISTORY, None


PLAIN = Stance(PRESENT)
OPPOSITE = {PRESENT: ABSENT, ABSENT: PRESENT, POSSIBLE: ABSENT, UNSTATED: UNSTATED}

_CORE = T.pattern(".* [SHOWS STAINS RESULT INVADES]")
_CUE = T.pattern("[NO NOT HEDGE VERSUS HISTORY PURPOSE IF]")
_STEP = T.pattern(
    "[TARGET SIGNAL GRADED GRADE SYSTEM CODE WORD SITE NO NOT HEDGE VERSUS AFFIRM HISTORY PURPOSE IF IN BY OF FROM WITH COMMA OR OPEN CLOSE]"
)
_SAID_OF = T.TARGET + T.SIGNAL + T.GRADED + T.GRADE + T.SYSTEM + T.CODE + T.WORD + T.SITE
_TARGET = T.pattern("[TARGET SIGNAL CODE]")
_HEDGES = T.pattern("HEDGE [^TARGET]{0,4} $")
_OBSERVED = T.pattern("[DIAGNOSIS FEATURE INVASION MARKER MARGIN]")
_DENIED = T.pattern("[THEY THE ADVERB]* NO")  # "No cells express X", "None of the margins is involved"
_ANOTHER_SPECIMEN = T.pattern("HISTORY (?:[MODIFIER THE METHOD]{0,4}? [PROCEDURE PIECE BLOCK PLAIN METHOD])")
_TITLE = T.pattern("MODIFIER* DIAGNOSIS OF THE? SIDE? SITE")
_NOTHING = T.pattern("[ADVERB QUALIFIER]* (?:NO [^TARGET]* | NUMBER [^NUMBER UNIT SLASH DASH PLUS]*) $")
_LIST_GOES_ON = T.pattern("(?:[^COMMA WITH]{0,8} COMMA)* [^COMMA WITH]{0,8} [OR AND] | [MODIFIER CARRIER]* TARGET")
_NEW_ITEM = T.pattern("AND? (?:THE|WITH)")
_DEGREES = {"focal", "mild", "moderate", "marked", "extensive", "rare", "numerous", "chronic", "background"}
_SPECIMEN_WORDS = {"case", "report", "study", "analysis", "test"}


def read_relation(passage: Passage, clause: Clause, relations: dict[str, Relation]) -> Stance | None:
    """What a clause's relation says; None for a bare copula or colon."""
    first, stop = clause.relation, clause.relation_stop
    words = passage.tags[first:stop]
    core = _CORE.match(words)
    relation = relations[passage.entries[first + core.end() - 1].value] if core else None
    assertion = relation.asserts if relation else PRESENT
    if T.NOT in words or words == T.NO:
        ruled_out = relation is not None and relation.name in ("excludes", "isExcluded")
        assertion = POSSIBLE if ruled_out else OPPOSITE[assertion]
    elif relation and relation.name == "excludes" and _is_aim(passage, clause):
        assertion = POSSIBLE
    elif not relation and T.MAY not in words and T.WILL not in words:
        return None
    if T.WILL in words:
        assertion = UNSTATED
    elif T.MAY in words and assertion is PRESENT:
        assertion = POSSIBLE
    return Stance(assertion, (first, stop), relation)


def _is_aim(passage: Passage, clause: Clause) -> bool:
    """ "To exclude X" and a bare "rule out X" ask a question; "the stains exclude X" answers it."""
    core = clause.relation_stop - 1
    if passage.tags[core - 1 : core] == T.TO:
        return True
    return (
        passage.entries[core].words == ("rule", "out")
        and not passage.quote(core, core + 1).lower().startswith("rules")
        and (
            clause.subject == clause.subject_stop
            or passage.tags[core - 1] not in T.ADVERB + T.METHOD + T.PLAIN + T.ASPECT + T.CARRIER + T.WORD + T.WHICH
        )
    )


def find_stances(
    passage: Passage, clauses: list[Clause], relations: dict[str, Relation]
) -> tuple[dict[int, Stance], list[Stance | None]]:
    """The stance on each item that is not plainly present, and what each clause's relation says."""
    tags = passage.tags
    stances: dict[int, Stance] = {}
    said: list[Stance | None] = []
    read: dict[int, Stance] = {}  # the subjects that have been read, by their first item
    frame = PLAIN
    for clause in clauses:
        subject, subject_stop, relation, relation_stop, first, stop, governs, main = clause
        if subject not in read:
            frame = _frame(passage, clause, frame)
        says = read_relation(passage, clause, relations) if relation < relation_stop else None
        if first == stop and said and _is_elliptical(passage, clause, says) and (last := said[-1]) and last.relation:
            says = last._replace(assertion=OPPOSITE[last.assertion], cue=(relation, relation_stop))
            governs, clause = False, clause._replace(governs=False)
        if says and frame is not PLAIN:
            says = says._replace(earlier=frame.earlier, relative=frame.relative)
        if subject < subject_stop:
            of_subject = _of_subject(passage, clause, says, frame)
            known = read.get(subject)
            if known is None and subject not in stances or (known is frame and of_subject is not frame):
                if of_subject is not PLAIN or _CUE.search(tags, subject, subject_stop):
                    _spread(passage, subject, subject_stop, of_subject, frame, stances)
                read[subject] = of_subject
            if says and _DENIED.match(tags, subject, subject_stop) and says.assertion is not UNSTATED:
                says = says._replace(assertion=OPPOSITE[says.assertion], cue=(subject, subject + 1))
            elif (
                says
                and not main
                and _is_invasion(tags, clause)
                and (described := stances.get(subject_stop - 1))
                and says.assertion is PRESENT
            ):
                says = described._replace(relation=says.relation)
        said.append(says)
        of_object = says if says and governs and not _is_invasion(tags, clause) else frame
        if governs and of_object.assertion is PRESENT and _HEDGES.search(tags, subject, subject_stop):
            of_object = of_object._replace(
                assertion=POSSIBLE, cue=(subject, subject_stop)
            )  # "The differential includes"
        if says and not governs and (likewise := _likewise(passage, first, stop)):
            _spread(passage, first, likewise, frame, frame, stances)
            _spread(passage, likewise, stop, says, frame, stances)
        elif first < stop and (of_object is not PLAIN or _CUE.search(tags, first, stop)):
            _spread(passage, first, stop, of_object, frame, stances)
    return stances, said


def _is_elliptical(passage: Passage, clause: Clause, says: Stance | None) -> bool:
    """ "… but NKX3.1 does not" denies what the clause before it says."""
    return says is not None and says.relation is None and passage.tags[clause.relation_stop - 1] == T.NOT


def _likewise(passage: Passage, first: int, stop: int) -> int | None:
    """Where "as is X" begins, which has the result before it said of X too."""
    at = passage.tags.find(T.AND, first, stop)
    return (
        at if at >= 0 and passage.entries[at].words[0] in ("as", "so") and len(passage.entries[at].words) == 2 else None
    )


def _is_invasion(tags: str, clause: Clause) -> bool:
    return tags[clause.relation_stop - 1] == T.INVADES


def _frame(passage: Passage, clause: Clause, last: Stance) -> Stance:
    """Whom and which specimen a clause is about."""
    first, stop = min(clause.subject, clause.relation), clause.object_stop
    tags, entries = passage.tags, passage.entries
    if (at := tags.find(T.RELATIVE, first, stop)) >= 0:
        return Stance(PRESENT, (at, at + 1), relative=True)
    if (at := tags.find(T.HISTORY, first, stop)) >= 0:
        if entries[at].value == "clause":
            return Stance(PRESENT, (at, at + 1), earlier=HISTORY)
        for found in _ANOTHER_SPECIMEN.finditer(tags, first, stop):
            at, noun = found.start(), found.end() - 1
            if entries[at].value != "specimen" or (
                tags[noun] == T.PLAIN and entries[noun].words[0] not in _SPECIMEN_WORDS
            ):
                continue
            following = entries[noun + 1].words[0] if noun + 1 < stop else ""
            if following not in ("site", "cavity", "scar") and _is_source(tags, at, clause):
                return Stance(PRESENT, found.span(), earlier=HISTORY)
    return PLAIN if clause.subject < clause.subject_stop or last is PLAIN else last


def _is_source(tags: str, at: int, clause: Clause) -> bool:
    """The earlier specimen is the clause's subject, or where it saw something; not what it compares with."""
    before = tags[max(clause.subject, at - 3) : at].rstrip(T.THE + T.PLAIN)
    if T.PURPOSE in tags[clause.subject : at] or before.endswith((T.AFFIRM, T.WITH, T.TO)):
        return False
    return at < clause.subject_stop or (before.endswith(T.IN) and clause.relation < clause.relation_stop)


def _of_subject(passage: Passage, clause: Clause, says: Stance | None, frame: Stance) -> Stance:
    tags = passage.tags
    first, stop = clause.object, clause.object_stop
    if says is None:
        if tags[clause.relation] in T.COLON + T.DASH:
            return _of_key(passage, clause, frame)
        if first < stop and tags[first] == T.HEDGE and not _TARGET.search(tags, first, stop):
            return frame._replace(assertion=POSSIBLE, cue=(first, first + 1))  # "Invasion is suspected"
        return frame
    if not clause.governs:
        return says
    if first < stop and tags[first] == T.HEDGE and not _TARGET.search(tags, first, stop):
        return frame._replace(assertion=POSSIBLE, cue=(first, first + 1))  # "Lymphoma remains in the differential"
    if says.relation is None:
        return says if first == stop else frame  # "… but necrosis is not"
    answers = says.relation.syntax == "result" and (
        not _TARGET.search(tags, first, stop)
        or tags[clause.relation] == T.COLON
        and tags[clause.subject_stop - 1] in T.FEATURE + T.INVASION
    )
    return says if answers and tags[clause.relation_stop - 1] != T.RESULT else frame


def _of_key(passage: Passage, clause: Clause, frame: Stance) -> Stance:
    """A key states nothing by itself: its value affirms it, denies it or speaks for itself."""
    tags, first, stop = passage.tags, clause.object, clause.object_stop
    if (nothing := _NOTHING.match(tags, first, stop)) and (T.NO in nothing[0] or passage.entries[first].value == "0"):
        return frame._replace(assertion=ABSENT, cue=(first, first + 1))
    if first < stop and tags[first] == T.HEDGE and not _TARGET.search(tags, first, stop):
        return frame._replace(assertion=POSSIBLE, cue=(first, first + 1))
    if tags[clause.relation] == T.DASH and (first < stop or T.COLON not in tags[clause.relation : first]):
        return frame
    if T.DIAGNOSIS in tags[clause.subject : clause.subject_stop] and (
        first < stop
        or tags[stop : stop + 1] in (T.DASH, T.BULLET)
        or _TITLE.match(tags, clause.subject, clause.subject_stop)
    ):
        return frame
    if first == stop or _OBSERVED.search(tags, first, stop) or T.TNM in tags[first:stop]:
        return Stance(UNSTATED, (clause.relation, clause.relation_stop))
    return frame


def _spread(passage: Passage, first: int, stop: int, base: Stance, frame: Stance, stances: dict[int, Stance]) -> None:
    """Carry `base` through a subject or an object, as the cues inside it change it."""
    tags, entries = passage.tags, passage.entries
    stance, headed = base, False
    outer: list[tuple[Stance, bool]] = []
    suspended: Stance | None = None  # a negation that a place has interrupted, and "or" takes up again
    for step in _STEP.finditer(tags, first, stop):
        at, tag = step.start(), step[0]
        if tag in _SAID_OF:
            stances[at] = stance
            headed = headed or tag in T.TARGET + T.SIGNAL
        elif tag in (T.NO, T.NOT):
            if stance.assertion is not UNSTATED or headed:
                stance, headed = stance._replace(assertion=ABSENT, cue=(at, at + 1)), False
        elif tag == T.HEDGE:
            if tags[at + 1 : at + 2] in (T.COLON, T.BE):
                continue
            if not _TARGET.search(tags, at + 1, min(stop, at + 8)) and entries[at].words[-1] not in ("of", "for"):
                _hedge_last(tags, first, at, stances)
            elif stance.assertion is not ABSENT or (headed and tags[at - 1] in T.COMMA + T.AND):
                stance, headed = stance._replace(assertion=POSSIBLE, cue=(at, at + 1)), False
        elif tag == T.VERSUS:
            _hedge_last(tags, first, at, stances)
            stance = stance._replace(assertion=POSSIBLE, cue=(at, at + 1))
        elif tag == T.AFFIRM:
            if entries[at].value == "reset" or tags[at - 1] == T.COMMA and stance.assertion is ABSENT:
                stance, headed = frame, False
        elif tag == T.HISTORY:
            if entries[at].value != "specimen" or _OBSERVED.search(tags[at + 1 : at + 4].rstrip(T.FEATURE)):
                stance, headed = stance._replace(cue=(at, at + 1), earlier=HISTORY), False
        elif tag in (T.PURPOSE, T.IF):
            stance, headed = Stance(UNSTATED, (at, at + 1)), False
        elif tag == T.OPEN:
            outer.append((stance, headed))
        elif tag == T.CLOSE:
            stance, headed = outer.pop() if outer else (stance, headed)
        elif tag == T.OR:
            stance, suspended = suspended or stance, None
        elif headed and stance is not frame:
            changed = _after_head(passage, at, stop, stance, base, frame)
            if changed is not stance:
                stance, suspended = changed, stance if tag != T.COMMA else None


def _after_head(passage: Passage, at: int, stop: int, stance: Stance, base: Stance, frame: Stance) -> Stance:
    """The stance past a comma or a preposition that follows a noun."""
    tags, tag = passage.tags, passage.tags[at]
    if tags[at - 1] in T.SIGNAL + T.ASPECT + T.CARRIER + T.METHOD or stance.assertion is UNSTATED:
        return stance
    if tag == T.COMMA:
        if stance is base and base.relation and (T.MARKER in tags[at:stop] or not _NEW_ITEM.match(tags, at + 1, stop)):
            return stance
        if _NEW_ITEM.match(tags, at + 1, stop) or not _LIST_GOES_ON.match(tags, at + 1, stop):
            return frame
        degree = at + 1 < stop and passage.entries[at + 1].value in _DEGREES and T.OR not in tags[at:stop]
        return frame if degree and not stance.earlier else stance
    if tag == T.WITH or stance.earlier or tags[at - 1] in T.MARKER + T.CLOSE + T.CELL and T.MARKER in tags[at:stop]:
        return stance
    if tag == T.OF:
        return Stance(UNSTATED) if tags[at - 1] in T.INVASION + T.FEATURE and tags[at + 1 : at + 2] == T.THE else stance
    if stance.assertion is ABSENT and (tag != T.IN or tags[at + 1 : at + 2] != T.THE):
        return Stance(UNSTATED)  # "no invasion by carcinoma" neither affirms nor denies the carcinoma
    return frame if tag == T.IN else stance


def _hedge_last(tags: str, first: int, cue: int, stances: dict[int, Stance]) -> None:
    for at in range(cue - 1, max(first, cue - 5) - 1, -1):
        if tags[at] in T.OBSERVATION:
            stance = stances.get(at, PLAIN)
            if stance.assertion is PRESENT:
                stances[at] = stance._replace(assertion=POSSIBLE, cue=(cue, cue + 1))
            return
