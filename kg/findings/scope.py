"""Assertions: what each clause's relation says, and of which of its items."""

from kg.findings.cues import CUE, TARGET, spread
from kg.findings.frames import frame_of
from kg.findings.predicates import embedding, is_denied_attribute, is_general, is_kind, read_relation
from kg.findings.stance import ABSENT, OPPOSITE, PLAIN, POSSIBLE, PRESENT, UNSTATED, Stance
from kg.knowledge import tags as T
from kg.knowledge.ontology import Relation
from kg.text import tokens as G
from kg.text.passage import Passage
from kg.triples.clause import Clause

_OBSERVED = T.pattern("[DIAGNOSIS FEATURE INVASION MARKER MARGIN TNM]")
_DENIED = T.pattern(
    "[THEY THE ADVERB]* NO (?!.* COMMA WITH)"
)  # "No cells express X", "None of the margins is involved"
_NO_CELLS = T.pattern("NO [THE MODIFIER OF OR CELL]* CELL $")
_CHOICE = T.pattern("COLON RESULT SLASH RESULT")  # a form that nobody filled in: "present / absent"
_AT_MARGIN = T.pattern("IN [THE MODIFIER]* MARGIN")
_HEDGES = T.pattern("HEDGE [^TARGET]{0,4} (?:FOR [^COMMA]*)? $")  # "The differential (for this tumor) includes"
_ONLY_HEDGE = T.pattern("[THE LETTER QUALIFIER PLAIN ASPECT ADVERB]* HEDGE [^TARGET SIGNAL]* $")
_NOTHING = T.pattern(
    "[ADVERB QUALIFIER]* (?:NO (?:QUALIFIER* INVASION)? [^TARGET]*"
    "| NUMBER (?:[SLASH PLAIN IN] NUMBER)? [^NUMBER UNIT SLASH DASH PLUS]*) $"
)
_ILLEGIBLE = T.pattern(
    "(?:OPEN [^CLOSE NUMBER]* CLOSE)? [WORD SYMBOL LETTER CODE TIMES PLAIN]* (?:$|OF)"
)  # it may be a damaged "absent"
_TITLE = T.pattern("MODIFIER* DIAGNOSIS OF THE? SIDE? SITE")
_TEST = T.pattern("[METHOD MARKER SIGNAL]")
_PAIRED = T.pattern("[OBSERVATION MARKER MARGIN] (?![OBSERVATION MARGIN]) | EDGE (?=AND EDGE)")
_RESULT = T.pattern("RESULT")


def find_stances(
    passage: Passage, clauses: list[Clause], relations: dict[str, Relation], setting: Stance = PLAIN
) -> tuple[dict[int, Stance], list[Stance | None]]:
    """The stance on each item that is not plainly present, and what each clause's relation says."""
    tags = passage.tags
    stances: dict[int, Stance] = {}
    said: list[Stance | None] = []
    read: dict[int, Stance] = {}  # the subjects that have been read, by their first item
    frame = setting
    for clause in clauses:
        subject, subject_stop, relation, relation_stop, first, stop, _, _ = clause
        if subject not in read or (frame.earlier and passage.entries[relation + 1].words == ("now",)):
            frame = frame_of(passage, clause, frame, setting)
        says = read_relation(passage, clause, relations) if relation < relation_stop else None
        if says and not says.relation and first == stop and said and said[-1] and tags[relation_stop - 1] == T.NOT:
            says = said[-1]._replace(assertion=OPPOSITE[said[-1].assertion], cue=says.cue)  # "… but NKX3.1 does not"
            clause = clause._replace(governs=False)
        elif said and (outer := embedding(passage, clause, clauses[len(said) - 1], said[-1])):
            if (
                not says
                or says.assertion is PRESENT
                or outer.assertion is UNSTATED
                or (says.assertion is POSSIBLE and outer.assertion is ABSENT)
            ):
                says = outer._replace(relation=says.relation if says else None)
        elif says and said and is_denied_attribute(tags, clause, clauses[len(said) - 1]):
            says = says._replace(assertion=OPPOSITE[says.assertion], cue=(clauses[len(said) - 1].relation, relation))
        if says and frame is not PLAIN:
            says = says._replace(earlier=frame.earlier, relative=frame.relative)
        if subject < subject_stop:
            stance, known = _of_subject(passage, clause, says, frame), read.get(subject)
            aside = tags[relation - 1] == T.WHICH and subject_stop < relation  # "a mitosis, which was not seen before"
            if aside:
                stance = frame
            answered = known is not None and stance is not frame and (known is frame or known.assertion is UNSTATED)
            answered = answered and not (T.MARKER in tags[subject:subject_stop] and tags[subject_stop] == T.STAINS)
            if known is not None and known.assertion is ABSENT and stance is says and _is_after_all(tags, clause):
                answered = stance.assertion in (PRESENT, POSSIBLE)
            if (known is None and subject not in stances) or answered:  # "… were performed and are negative"
                if stance is not PLAIN or CUE.search(tags, subject, subject_stop):
                    test = _TEST.search(tags, subject, subject_stop) if stance.assertion is UNSTATED else None
                    start = test.start() if test and stance.relation else subject  # only the test is pending
                    spread(passage, subject, start, frame, frame, stances)
                    spread(passage, start, subject_stop, stance, frame, stances)
                read[subject] = stance
            says = says and _given_subject(passage, clause, says, stances)
            if says and clause.governs and clause.main and _NO_CELLS.match(tags, subject, subject_stop):
                if says.relation and says.relation.anchor == "IHCStudy":  # "No blasts express CD34" denies no blasts
                    stances |= dict.fromkeys(range(subject, subject_stop), Stance(UNSTATED))
        said.append(says)
        if first < stop:
            _read_object(passage, clause, says, frame, stances)
    if clauses and T.RESPECTIVELY in tags[clauses[0].first : clauses[-1].object_stop + 2]:
        _pair_off(passage, clauses, relations, stances)
    if clauses and passage.entries[last := clauses[-1].object_stop - 1].value == "sought":  # "… and found none"
        sought = [at for at, stance in stances.items() if stance.cue and tags[stance.cue[0]] == T.PURPOSE]
        stances |= dict.fromkeys(sought, Stance(ABSENT, (last, last + 1)))
    return stances, said


def _is_after_all(tags: str, clause: Clause) -> bool:
    """ "Invasion is not seen at first, but is present on deeper levels". Markers and margins have a result for each."""
    own = tags[clause.subject : clause.subject_stop]
    return tags[clause.relation - 1] == T.BUT and T.MARKER not in own and T.MARGIN not in own and T.NODE not in own


def _of_subject(passage: Passage, clause: Clause, says: Stance | None, frame: Stance) -> Stance:
    tags, first, stop = passage.tags, clause.object, clause.object_stop
    if says and not clause.governs and tags[clause.relation - 1] == T.COMMA and _AT_MARGIN.match(tags, first, stop):
        return frame  # "Carcinoma, not seen at the margin"
    if says and not clause.governs:
        unchosen = _CHOICE.match(tags, clause.relation) and T.SLASH not in tags[clause.subject : clause.subject_stop]
        return Stance(UNSTATED, says.cue) if unchosen and _differ(passage, first - 1, first + 1) else says
    if says and says.assertion is UNSTATED and is_kind(tags, clause) and is_general(passage, clause):
        return Stance(UNSTATED)
    if says and says.assertion is ABSENT and T.RESULT + T.INVADES in tags[clause.relation : clause.relation_stop]:
        return Stance(UNSTATED)  # "Carcinoma is not seen involving the nipple" says nothing of carcinoma elsewhere
    if hedge := _ONLY_HEDGE.match(tags, first, stop):  # "Invasion is suspected", "Lymphoma is in the differential"
        if not (says and says.relation) and passage.entries[tags.index(T.HEDGE, first)].words[-1] not in ("of", "for"):
            denied = says is not None and says.assertion is ABSENT
            return frame._replace(assertion=ABSENT if denied else POSSIBLE, cue=hedge.span())
    keyed = tags[clause.relation] in T.COLON + T.DASH
    if says is None:
        return _of_key(passage, clause, frame) if keyed else frame
    if says.relation is None:
        goes_on = tags[stop] == T.MARKER and passage.gaps[stop] in G.SPACE + G.WRAP  # "… is not CD20 positive"
        return says if first == stop and not goes_on else frame  # "… but necrosis is not"
    if says.relation.syntax != "result" or tags[clause.relation_stop - 1] == T.RESULT:
        return frame
    # "Invasion: negative for tumor" and "CD20 is negative by flow" are about their subject after all.
    asks = keyed and tags[clause.subject_stop - 1] in T.FEATURE + T.INVASION
    return says if asks or not TARGET.search(tags, first, stop) else frame


def _differ(passage: Passage, one: int, other: int) -> bool:
    values = {passage.entries[one].value, passage.entries[other].value}
    return values in ({"isPresent", "isAbsent"}, {"isPositive", "isNegative"})


def _of_key(passage: Passage, clause: Clause, frame: Stance) -> Stance:
    """A key states nothing by itself: its value affirms it, denies it or speaks for itself."""
    tags, first, stop = passage.tags, clause.object, clause.object_stop
    if (nothing := _NOTHING.match(tags, first, stop)) and (T.NO in nothing[0] or passage.entries[first].value == "0"):
        return frame._replace(assertion=ABSENT, cue=(first, first + 1))
    if first < stop and tags[first] == T.HEDGE and not TARGET.search(tags, first, stop):
        return frame._replace(assertion=POSSIBLE, cue=(first, first + 1))
    if first < stop and tags[first] == T.NOT and not TARGET.search(tags, first, stop):
        return Stance(UNSTATED, (first, stop))  # "not known", "not resected"
    if T.COLON not in tags[clause.relation : first] or tags[clause.subject] == T.NO:
        return frame
    key = tags[clause.subject : clause.subject_stop]
    if T.DIAGNOSIS in key and T.MARGIN not in key and T.INVASION not in key:
        has_details = first < stop or tags[stop : stop + 1] in (T.DASH, T.BULLET) or tags[first - 1] == T.DASH
        announces = tags[clause.subject - 1] == T.COLON or T.WITH in key  # "Colon: carcinoma with these features:"
        if has_details or announces or _TITLE.match(tags, clause.subject, clause.subject_stop):
            return frame
    if tags[clause.subject_stop - 1] == T.CELL and T.MARKER in tags[first : stop + 1]:
        return frame  # "Blasts: CD34+"
    if first == stop or _OBSERVED.search(tags, first, stop) or _ILLEGIBLE.match(tags, first, stop):
        return Stance(UNSTATED, (clause.relation, clause.relation_stop))
    return frame


def _given_subject(passage: Passage, clause: Clause, says: Stance, stances: dict[int, Stance]) -> Stance:
    """What the relation says once its subject is known to be denied or hedged."""
    tags = passage.tags
    denied = _DENIED.match(tags, clause.subject, clause.subject_stop)
    # "The absence of X excludes Y" does exclude it.
    if denied and says.assertion is not UNSTATED and passage.entries[denied.end() - 1].value != "noun":
        denial = says._replace(assertion=OPPOSITE[says.assertion], cue=(clause.subject, clause.subject + 1))
        if tags[clause.relation - 1] != T.TO:
            return denial
        if says.relation and says.relation.name in ("suggests", "confirms"):  # "Nothing to suggest X"
            return denial._replace(assertion=ABSENT)
    if not clause.main and tags[clause.relation_stop - 1] == T.INVADES and says.assertion is PRESENT:
        described = stances.get(clause.subject_stop - 1)  # "no carcinoma invading the pleura"
        if described and described.assertion is not UNSTATED:
            return described._replace(relation=says.relation)
    return says


def _read_object(
    passage: Passage, clause: Clause, says: Stance | None, frame: Stance, stances: dict[int, Stance]
) -> None:
    tags, first, stop = passage.tags, clause.object, clause.object_stop
    stance = says if says and clause.governs and tags[clause.relation_stop - 1] != T.INVADES else frame
    if says and says.assertion is ABSENT and tags[clause.relation_stop - 1] == T.INVADES:
        stance = Stance(UNSTATED)  # what is not invaded is only named
    if clause.governs and stance.assertion is PRESENT and _HEDGES.search(tags, clause.subject, clause.subject_stop):
        stance = stance._replace(assertion=POSSIBLE, cue=(clause.subject, clause.subject_stop))
    likewise = tags.find(T.AND, first, stop)
    if says and not clause.governs and likewise >= 0 and passage.entries[likewise].value == "likewise":
        spread(passage, first, likewise, frame, frame, stances)
        spread(passage, likewise, stop, says, frame, stances)  # "A is negative, as is B"
    elif stance is not PLAIN or CUE.search(tags, first, stop):
        spread(passage, first, stop, stance, frame, stances)


def _pair_off(
    passage: Passage, clauses: list[Clause], relations: dict[str, Relation], stances: dict[int, Stance]
) -> None:
    """ "A and B are negative and positive, respectively"."""
    tags, stop = passage.tags, clauses[-1].object_stop
    for clause in clauses:
        items = [found.start() for found in _PAIRED.finditer(tags, clause.subject, clause.subject_stop)]
        items = [at for at in items if tags[at] == T.MARKER] or items
        results = [found.start() for found in _RESULT.finditer(tags, clause.subject_stop, stop)]
        if len(items) < 2 and clause is clauses[0]:  # "The cells are negative and positive for A and B"
            items = [found.start() for found in _PAIRED.finditer(tags, clauses[-1].object, stop)]
        if 1 < len(items) == len(results):
            for item, at in zip(items, results, strict=True):
                relation = relations[passage.entries[at].value]
                assertion = OPPOSITE[relation.asserts] if tags[at - 1] == T.NOT else relation.asserts
                stances[item] = stances.get(item, PLAIN)._replace(
                    assertion=assertion, cue=(at, at + 1), relation=relation
                )
            return
