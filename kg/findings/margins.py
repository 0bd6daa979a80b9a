"""The status of surgical margins: which margin, and what lies at it."""

from kg.findings.diagnoses import other_behavior
from kg.findings.reading import Reading
from kg.findings.stance import ABSENT, PLAIN, PRESENT, UNSTATED, Stance
from kg.knowledge import tags as T
from kg.model import Kind, Section
from kg.triples.clause import Clause

_STATUSES = {"isPositive", "isNegative", "isInvolved", "isFree", "isEquivocal"}
_RESIDUAL_TUMOR = {"r0": ABSENT, "ro": ABSENT, "r1": PRESENT, "r2": PRESENT}
_LESION = T.pattern("[TUMOR CELL INVASION]")
_APART = T.pattern("UNIT | DISTANCE")
_NAMES = T.pattern("[EDGE SITE SIDE AND COMMA QUALIFIER WORD SLASH OPEN CLOSE PIECE MARGIN]*$")
_AT = T.pattern("[IN TO] [THE MODIFIER OPEN CLOSE AND OR COMMA PIECE OF COUNT SLASH BLOCK PROCEDURE EXAMINED]* $")
_EDGE_KEY = T.pattern("[EDGE SITE QUALIFIER WORD OPEN CLOSE SLASH AND COMMA SIDE PIECE]* $")
_ASIDE = T.pattern("OPEN QUALIFIER+ $")  # "(minimum tumor-free margin, 4 mm)" gives only a distance
_INVOLVEMENT = T.pattern("(INVASION) [OF IN TO]? [THE MODIFIER]* MARGIN | MARGIN (?:OF PROCEDURE)? (INVASION)")
_MORE_THAN_A_STATUS = T.pattern("[INVADES UNIT DISTANCE NODE SHOWS]")
_ILLEGIBLE = T.pattern("[WORD CODE] [OF FOR BY]")  # a damaged "free of" must not leave only "tumor"
_SAMPLED = T.pattern("[BLOCK CODE] | PLAIN [INTO OF]")
_NAMED_AFTER = T.pattern("[MODIFIER]* MARGIN COLON MODIFIER* (DIAGNOSIS)")
_NAMED_BEFORE = T.pattern("(DIAGNOSIS) (?:[ADVERB BE]* INVADES [^TUMOR SEMICOLON]{0,8} | [COMMA BE WHICH]* MARGIN) $")
_APPOSED = T.pattern("TUMOR [^TUMOR SEMICOLON COLON]{0,12} COMMA $")
_NOT_QUITE = T.pattern("DISTANCE BUT NOT IN")  # "close to but not at the margin"
_BOTH = T.pattern("DIAGNOSIS AND [MODIFIER THE]* DIAGNOSIS")
_LESION_KEY = T.pattern("QUALIFIER* DIAGNOSIS $")
_EXCISED = {"clear": ABSENT, "involved": PRESENT}
_DOUBT = T.pattern("[IF MAY WILL NOT HEDGE HISTORY PURPOSE]")
_CLEAR = ("isFree", "isNegative")
_STATUS_NEXT = T.pattern("MARGIN [BE ADVERB NOT]* RESULT")
_STATUS_BEFORE = T.pattern("RESULT OF [THE MODIFIER AND]* $")  # "clear of the bronchial margin"
_QUESTION = T.pattern("MARGIN RESULT [BY WORD] (?:[MODIFIER TUMOR COMMA PERCENT]* [ASPECT FEATURE]) COLON")
_ANSWER = T.pattern("[RESULT EDGE SITE SIDE] (?![^COLON]{0,3} COLON)")
_DENIED = T.pattern("MARGIN [COMMA DASH] NO MODIFIER* TUMOR")
_VERDICT = T.pattern("(?![LETTER WORD] LESION) [^FEATURE WITH]* (?:DIAGNOSIS | [LESION CELL] BE? RESULT | RESULT FOR)")
_CASSETTE = T.pattern("CODE | NUMBER LETTER")
_THE_REST = ("other", "remaining")
_LONGEST_HEADING = 8
_NEAR = 8  # items between a margin and its status that one span takes in


def read_margins(reading: Reading) -> None:
    """One finding for each clause that gives margins a status."""
    tags, sentence = reading.tags, reading.sentence
    if _read_completeness(reading):
        return
    done = -1
    for number, (clause, says) in enumerate(zip(reading.clauses, reading.said, strict=True)):
        at = tags.rfind(T.MARGIN, clause.subject, clause.subject_stop)
        # "Negative for A and positive for B", "was positive and is now negative"
        anew = clause.governs or "now" in reading.words(clause.relation, clause.relation_stop)
        again = at == done >= 0 and anew and is_status(reading, says)
        stance = _of_subject(reading, at, number) if (at > done or again) and _name(says) != "invades" else None
        if not stance and (at := tags.find(T.MARGIN, clause.object, clause.object_stop)) > done:
            stance = _of_object(reading, at, clause, says)
        if stance and stance.assertion is PRESENT and not again:
            stance = _checked(reading, at, stance)
        elif not stance and at > done and (denial := _DENIED.match(tags, at, sentence.stop)):
            stance = _of_lesion(reading, at, denial.end())
        if stance:
            _add(reading, at, clause, stance)
            done = max(at, tags.rfind(T.MARGIN, at, clause.object_stop) if at >= clause.object or says else at)
    at = tags.find(T.MARGIN, sentence.first, sentence.stop)
    ends_open = tags[sentence.stop - 1] == T.COLON or (
        tags[sentence.stop - 1] == T.MARGIN and sentence.stop - sentence.first <= _LONGEST_HEADING
    )
    if done < 0 and (at < sentence.named or ends_open or tags[at + 1 : at + 2] == T.COLON):
        reading.topic = T.MARGIN, at


def _read_completeness(reading: Reading) -> bool:
    """ "Incompletely excised" is a margin and its status in one."""
    sentence = reading.sentence
    at = reading.tags.find(T.MARGIN, sentence.first, sentence.stop)
    assertion = _EXCISED.get(reading.entries[at].value)
    doubted = _DOUBT.search(reading.tags, max(sentence.first, at - 8), at)
    if assertion and not doubted and sentence.section not in (Section.GROSS, Section.HISTORY):
        stance = reading.frame(at)._replace(assertion=assertion, cue=(at, at + 1))
        reading.add(Kind.MARGIN, at, at + 1, stance, _named_nearby(reading, at, reading.clauses[reading.clause_at(at)]))
    return bool(assertion) and reading.tags.count(T.MARGIN, sentence.first, sentence.stop) == 1


def read_listed_margins(reading: Reading, heading: int) -> None:
    """Lines under a heading or a part that names a margin: "Proximal: negative", "No tumor seen"."""
    tags, sentence = reading.tags, reading.sentence
    is_part = sentence.specimen is not None and tags[heading + 1] != T.COLON or tags[sentence.first - 1] == T.COLON
    for clause, says in zip(reading.clauses, reading.said, strict=True):
        named = _EDGE_KEY.match(tags, clause.subject, clause.subject_stop)
        if _LESION_KEY.match(tags, clause.subject, clause.subject_stop) and tags[clause.relation] == T.COLON:
            if says and is_status(reading, says):
                _record(reading, clause.first, clause.relation_stop, clause, says, ())
            return
        stance = says if named and _name(says) in _STATUSES else None
        if not stance and is_part and not _MORE_THAN_A_STATUS.search(tags, sentence.first, sentence.stop):
            stance = _of_lesion(reading, clause.first, clause.object_stop)
            if stance and stance.assertion is PRESENT and not _VERDICT.match(tags, sentence.named, sentence.stop):
                stance = None
        if stance:
            names = _names(reading, clause.first, clause.relation) or _names(reading, heading - 4, heading)
            _record(reading, clause.first, min(clause.object_stop, clause.first + _NEAR), clause, stance, names)
            if clause.subject == clause.subject_stop or not named:
                reading.topic = None
            return


def _checked(reading: Reading, at: int, stance: Stance) -> Stance | None:
    """An involved margin puts a patient in another cohort, so the words next to it must not speak against it."""
    tags, entries, sentence = reading.tags, reading.entries, reading.sentence
    after = _STATUS_NEXT.match(tags, at)
    if after and entries[after.end() - 1].value in _CLEAR and T.NOT not in after[0]:
        if after.end() <= sentence.stop or tags[after.end()] in T.OF + T.FOR:
            return stance._replace(assertion=ABSENT, cue=(after.end() - 1, after.end()))
    before = _STATUS_BEFORE.search(tags, max(sentence.first, at - 7), at)
    if before and entries[before.start()].value in _CLEAR and tags[before.start() - 1] != T.NOT:
        return stance._replace(assertion=ABSENT, cue=(before.start(), before.start() + 1))
    if asked := _QUESTION.match(tags, at, sentence.stop):
        answer = asked.end()
        if answer < sentence.stop and (tags[answer] == T.NO or entries[answer].value == "isAbsent"):
            return stance._replace(assertion=ABSENT, cue=(answer, answer + 1))
        return stance if _ANSWER.match(tags, answer, sentence.stop) else None
    in_name = at < sentence.named and (T.WITH in tags[sentence.first : at] or T.AND in tags[sentence.first : at])
    own = tags[sentence.first : sentence.stop]
    sampled = _name(stance) not in _STATUSES and T.DIAGNOSIS not in own and len(_CASSETTE.findall(own)) > 2
    return None if in_name or sampled else stance


def _name(says: Stance | None) -> str | None:
    return says.relation.name if says and says.relation else None


def is_status(reading: Reading, says: Stance | None) -> bool:
    """Of the words for a positive stain, only "positive" itself is said of margins and nodes."""
    if says and says.cue and _name(says) == "isPositive":
        return any(entry.words[0].startswith("pos") for entry in reading.entries[says.cue[0] : says.cue[1]])
    return _name(says) in _STATUSES


def _lies_at(reading: Reading, first: int, at: int, stated: bool) -> bool:
    """Without a verb, "tumor to margin" and "tumor at margin" mostly say what a block was taken from."""
    found = _AT.search(reading.tags, first, at)
    if not found or any(entry.value == "near" for entry in reading.entries[found.start() : at]):
        return False
    sentence = reading.sentence
    sampled = sentence.section is Section.GROSS or _SAMPLED.search(reading.tags, sentence.first, at)
    return stated or (found[0][0] == T.IN and not sampled)


def _of_subject(reading: Reading, at: int, number: int) -> Stance | None:
    """The status of a margin that is a clause's subject or a key, or stands in one."""
    tags, clause, says = reading.tags, reading.clauses[number], reading.said[number]
    name, value = _name(says), (clause.object, clause.object_stop)
    if is_status(reading, says):
        return says
    if stance := _as_noun(reading, clause.subject, clause.subject_stop):
        return stance
    if _lies_at(reading, clause.subject, at, says is not None):  # "Tumor at margin: no"
        return None if _APART.search(tags, clause.first, at) else _of_lesion(reading, clause.subject, at)
    if says and not clause.governs:
        if name == "isPresent" and (lesion := _of_lesion(reading, at, clause.subject_stop)):
            return lesion  # "Margins, no tumor present"
        if name in ("isAbsent", "isPending", "isPossible") or (
            name == "isPresent" and tags[clause.relation] == T.COLON
        ):
            return says
    if value[0] < value[1] and (code := _RESIDUAL_TUMOR.get(reading.entries[value[0]].words[0])):
        return reading.frame(at)._replace(assertion=code, cue=(value[0], value[0] + 1))
    if says is None and value[0] < value[1] and reading.entries[value[0]].words == ("benign",):
        return reading.frame(at)._replace(assertion=ABSENT, cue=(value[0], value[0] + 1))
    if _APART.search(tags, *value):
        return _if_close(reading, at, clause)
    if T.MARGIN in tags[value[0] : value[1]]:
        return None
    if says is None and _ILLEGIBLE.match(tags, *value):
        return None
    return _of_lesion(reading, *value) or _afterwards(reading, number)


def _of_object(reading: Reading, at: int, clause: Clause, says: Stance | None) -> Stance | None:
    """The status of a margin that something is said to lie at or to reach."""
    tags, name, first = reading.tags, _name(says), clause.object
    if tags[clause.relation - 1] == T.OF and clause.governs:
        return None  # "Extent of positive margins"
    if is_status(reading, says) and (clause.governs or name in ("isFree", "isNegative")):
        return None if _ASIDE.search(tags, clause.subject, clause.relation) else says
    if stance := _as_noun(reading, first, clause.object_stop):
        return stance
    if _APART.search(tags, first if name == "invades" else clause.first, at):
        return _if_close(reading, at, clause)
    if name == "invades":
        return None if T.FROM in tags[first:at] or T.WITH in tags[first:at] else says
    if not _lies_at(reading, first, at, says is not None):
        return None
    if lesion := _of_lesion(reading, first, at):
        return lesion
    if lesion := _of_lesion(reading, clause.subject, clause.subject_stop):
        return says if says and says.assertion is ABSENT and not clause.governs else lesion
    if name == "isPresent" and (apposed := _apposed(reading, clause)) is not None:
        return says if _of_lesion(reading, apposed, apposed + 1) else None
    if _NOT_QUITE.match(tags, first - 2):
        return reading.frame(at)._replace(assertion=ABSENT, cue=(first, first + 1))
    return (says or PLAIN) if T.INVASION in tags[clause.subject : clause.subject_stop] else None


def _apposed(reading: Reading, clause: Clause) -> int | None:
    """The tumor of "Kidney: carcinoma, present at the margin", where the clause's subject is the key."""
    found = _APPOSED.search(reading.tags, reading.sentence.first, clause.relation)
    return found.start() if found else None


def _as_noun(reading: Reading, first: int, stop: int) -> Stance | None:
    """ "No margin involvement"."""
    found = _INVOLVEMENT.search(reading.tags, first, stop)
    stance = reading.stance(found.start(found.lastindex or 0)) if found else None
    return stance if stance and (stance.assertion is not UNSTATED or stance.relation) else None


def _if_close(reading: Reading, at: int, clause: Clause) -> Stance | None:
    """Close is clear. A bare distance gives no status."""
    for item in range(clause.first, clause.object_stop):
        if reading.entries[item].words[0] in ("close", "closely") and reading.sentence.section is not Section.GROSS:
            return reading.frame(at)._replace(assertion=ABSENT, cue=(item, item + 1))
    return None


def _of_lesion(reading: Reading, first: int, stop: int) -> Stance | None:
    """What is said of the first tumor that a stretch names. A benign one in a margin's tissue doesn't involve it."""
    vocabulary = reading.knowledge.vocabulary
    for found in _LESION.finditer(reading.tags, first, stop):
        label, stance = reading.entries[found.start()].value, reading.stance(found.start())
        if label == "lesion" or vocabulary.is_a(label, "neoplastic cell") or vocabulary.is_a(label, "neoplasm"):
            if (
                vocabulary.concepts[label].behavior != "benign"
                or stance.assertion is ABSENT
                or T.MARGIN in reading.tags[stop : stop + 8]
            ):
                return stance if stance.assertion is not UNSTATED else None
    return None


def _afterwards(reading: Reading, number: int) -> Stance | None:
    """A status that a later clause gives: "Margin: squamous mucosa, no tumor seen", "… but free of tumor"."""
    own, tags = reading.clauses[number], reading.tags
    keyed = tags[own.relation] in T.COLON + T.DASH
    for clause, says in zip(reading.clauses[number + 1 :], reading.said[number + 1 :], strict=True):
        another_subject = clause.subject not in (own.subject, clause.subject_stop)
        if (another_subject and not keyed) or T.MARGIN in tags[max(clause.first, own.object) : clause.object_stop]:
            break
        if _APART.search(tags, clause.first, clause.object_stop) or _name(says) == "invades":
            break
        if _name(says) in _STATUSES:
            return says
        if stance := _of_lesion(reading, max(clause.first, own.object), clause.object_stop):
            return stance
    return None


def _names(reading: Reading, first: int, stop: int) -> tuple[str, ...]:
    named = (entry.value for entry in reading.entries[max(first, 0) : stop] if entry.tag in T.EDGE + T.SITE + T.SIDE)
    return tuple(dict.fromkeys(named))


def _add(reading: Reading, at: int, clause: Clause, stance: Stance) -> None:
    part = clause.subject if at < clause.subject_stop else clause.object
    named = _NAMES.search(reading.tags, max(part, at - 12), at)
    names_from = named.start() if named else at
    first, stop = at, at + 1
    if stance.cue and abs(stance.cue[0] - at) < _NEAR:
        first, stop = min(max(names_from, at - 3), stance.cue[0]), max(stop, stance.cue[1])
    others = () if reading.words(max(reading.sentence.first, at - 4), at).isdisjoint(_THE_REST) else ("other",)
    _record(reading, first, stop, clause, stance, _names(reading, names_from, at) + others)


def _named_nearby(reading: Reading, margin: int, clause: Clause) -> str | None:
    """A diagnosis in a clause of its own: "Margins: DCIS present", "DCIS extends to involve the margin"."""
    tags, sentence = reading.tags, reading.sentence
    if T.LESION in tags[clause.subject : clause.object_stop]:
        return None
    found = _NAMED_AFTER.match(tags, margin, sentence.stop) or _NAMED_BEFORE.search(tags, sentence.first, margin + 1)
    at = found.start(1) if found else _apposed(reading, clause)
    named = at is not None and tags[at] == T.DIAGNOSIS
    return reading.narrowed(at, reading.phrase_start(at), at + 1) if at is not None and named else None


def _graver(reading: Reading, at: int) -> str:
    """Of "DCIS and invasive carcinoma" or "invasive and in situ carcinoma" at a margin, the invasive one counts."""
    both, first = _BOTH.match(reading.tags, at, reading.sentence.stop), reading.phrase_start(at)
    label = reading.narrowed(at, first, at + 1)
    if reading.concepts[label].behavior == "malignant":
        return label
    if both and reading.stance(other := both.end() - 1).assertion is reading.stance(at).assertion:
        return reading.narrowed(other, reading.phrase_start(other), other + 1)
    return other_behavior(reading, first, at, label) or label


def _record(reading: Reading, first: int, stop: int, clause: Clause, stance: Stance, names: tuple[str, ...]) -> None:
    """The words for tumor belong to the margin's fact. Only a diagnosis affirmed there is also one of its own."""
    tags, entries = reading.tags, reading.entries
    lesion = None
    for part in (clause.object, clause.object_stop), (clause.subject, clause.subject_stop):
        for found in _LESION.finditer(tags, *part):
            at = found.start()
            named = tags[at] == T.DIAGNOSIS
            if named and lesion is None:
                lesion = _graver(reading, at)
            if not named or (
                reading.concepts[entries[at].value].behavior and reading.stance(at).assertion is not PRESENT
            ):
                reading.claimed.add(at)
    if lesion is None and stance.assertion is PRESENT:
        lesion = _named_nearby(reading, first, clause)
    if lesion is None and any(
        entry.value.startswith("in situ") for entry in entries[clause.first : clause.object_stop]
    ):
        lesion = "in situ neoplasm"
    reading.claimed.add(clause.relation)
    reading.add(Kind.MARGIN, first, stop, stance, lesion, qualifiers=names)
