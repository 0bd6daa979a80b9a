"""How far the cues inside one subject or object reach: "no", "possible", "history of", and what ends them."""

from kg.findings.stance import ABSENT, HISTORY, PLAIN, POSSIBLE, PRESENT, UNSTATED, Stance
from kg.knowledge import tags as T
from kg.model import Origin
from kg.text.passage import Passage

CUE = T.pattern("[NO NOT HEDGE VERSUS HISTORY PURPOSE IF] | NUMBER PERCENT? FEATURE")
TARGET = T.pattern("[TARGET SIGNAL CODE]")

_HEDGED = T.pattern("[TARGET SIGNAL CODE GRADED]")
_HEADS = T.TARGET + T.SIGNAL
_SAID_OF = _HEADS + T.GRADED + T.GRADE + T.SYSTEM + T.CODE + T.WORD + T.SITE + T.TNM
_STEP = T.pattern("""
    [TARGET SIGNAL GRADED GRADE SYSTEM CODE WORD SITE TNM
     NO NOT HEDGE VERSUS AFFIRM HISTORY PURPOSE IF IN BY OF FROM WITH COMMA OR OPEN CLOSE TO] | AND (?=QUALIFIER)
""")
_LIST_GOES_ON = T.pattern("(?:[^COMMA WITH]{0,8} COMMA)* [^COMMA WITH]{0,8} [OR AND] | [MODIFIER CARRIER]* TARGET")
_ALTERNATIVES = T.pattern("(?:[^COMMA WITH AND]{0,6} COMMA)* [^COMMA WITH AND]{0,6} OR")
_MARKERS_GO_ON = T.pattern("MARKER (?:COMMA MARKER)+ COMMA? AND MARKER (?![SIGNAL PLUS])")
_ONLY = T.pattern("AND ADVERB")
_NEW_ITEM = T.pattern("AND? (?:THE|WITH)")
_EARLIER_DISEASE = T.pattern("[MODIFIER THE]* [TUMOR MARKER SYSTEM SCORE GRADE STAGE]")
_TESTED = T.pattern("[MARKER CODE]")
_ABOUT = T.pattern("[WORD PLAIN ORIGIN] OF THE")
_COME_BACK = T.pattern(
    "(?:[FEATURE ORIGIN] [OF FROM] | ORIGIN (?=[THE PLAIN HISTORY])) [THE THEY LETTER PLAIN HISTORY]* $"
)
_RETURNS = {"metastasis": Origin.METASTATIC, "recurrent": Origin.RECURRENT}
_DEGREES = {
    "focal", "strong", "mild", "moderate", "marked", "extensive", "rare", "numerous",
    "chronic", "background", "prominent",
}  # fmt: skip
_SURE = {"definite", "unequivocal", "obvious"}


def spread(passage: Passage, first: int, stop: int, base: Stance, frame: Stance, stances: dict[int, Stance]) -> None:
    """Carry `base` from `first` to `stop`, as the cues change it. Where one ends, `frame` holds again."""
    tags = passage.tags
    stance, headed = base, False
    inner = False  # the cue stands after a noun, and describes it: "adenoma without dysplasia"
    outer: list[tuple[Stance, bool]] = []
    suspended: Stance | None = None  # a negation that a place has interrupted, and "or" takes up again
    for step in _STEP.finditer(tags, first, stop):
        at, tag = step.start(), step[0]
        if tag in _SAID_OF:
            number = at - 1 - (tags[at - 1] == T.PERCENT)
            none_counted = tag == T.FEATURE and tags[number] == T.NUMBER and passage.entries[number].value == "0"
            stances[at] = stance._replace(assertion=ABSENT, cue=(number, at)) if none_counted else stance
            headed = headed or tag in _HEADS
        elif tag == T.OPEN:
            outer.append((stance, headed))
        elif tag == T.CLOSE:
            stance, headed = outer.pop() if outer else (stance, headed)
        elif tag == T.AND:  # "no CD5 and strong CD10"
            denied = headed and stance.assertion is ABSENT and not stance.relation
            stance = frame if denied and passage.entries[at + 1].value in _DEGREES else stance
        elif tag == T.TO:  # "changed from A to B"
            changes = stance.earlier and stance.cue and passage.entries[stance.cue[0]].words[-1] == "from"
            stance = frame if changes else stance
        elif tag == T.OR:
            stance, suspended = suspended or stance, None
        elif tag in T.IN + T.BY + T.OF + T.FROM + T.WITH + T.COMMA:
            if (
                tag == T.OF
                and not headed
                and stance is base
                and _ABOUT.match(tags, at - 1)
                and base.cue
                and base.cue[0] > at
            ):
                stance = frame  # "the origin of this carcinoma is unclear" doesn't doubt the carcinoma
            elif _is_new_matter(passage, at, stance) or (stance.earlier and _is_now(passage, at)):
                stance = frame
            elif headed and stance is not frame:
                changed = _after_head(passage, at, stop, stance, stance is base, inner) or frame
                if changed is not stance:
                    stance, suspended = changed, stance if tag != T.COMMA else None
        elif changed_by_cue := _by_cue(passage, first, at, stop, stance, headed, frame, stances):
            inner = headed and tags[at - 1] not in T.COMMA + T.AND
            stance, headed = changed_by_cue, False


def _is_new_matter(passage: Passage, at: int, stance: Stance) -> bool:
    """What follows the "with" of "uninvolved mucosa with gastritis" and of "lack A with strong B" is there."""
    tags = passage.tags
    if tags[at] != T.WITH or stance.assertion is not ABSENT:
        return False
    attributive = stance.cue is not None and tags[stance.cue[1] - 1] == T.RESULT and stance.cue[0] < at
    if attributive and tags[at - 1] in T.SITE + T.PIECE + T.WORD + T.MARGIN + T.NODE:
        return True
    return tags[at - 1] in T.MARKER + T.CLOSE and passage.entries[at + 1].value in _DEGREES


def come_back(passage: Passage, first: int, at: int) -> Origin | None:
    """The disease at an item is in this specimen, however long it has been known: "metastasis of the known …"."""
    found = _COME_BACK.search(passage.tags, max(first, at - 7), at)
    return _RETURNS.get(passage.entries[found.start()].value) if found else None


def _is_now(passage: Passage, at: int) -> bool:
    """Past "status post biopsy," and at "with residual carcinoma", this specimen is meant again."""
    if passage.tags[at] not in T.COMMA + T.WITH:
        return False
    if passage.tags[at - 2] == T.HISTORY and passage.tags[at] == T.COMMA:
        return passage.entries[at - 2].words[0] in ("status", "s")
    return any(entry.value == "residual" or entry.words == ("now",) for entry in passage.entries[at + 1 : at + 3])


def _by_cue(
    passage: Passage, first: int, at: int, stop: int, stance: Stance, headed: bool, frame: Stance,
    stances: dict[int, Stance],
) -> Stance | None:  # fmt: skip
    """The stance that the cue at an item begins, if it does."""
    tags, entry, cue = passage.tags, passage.entries[at], (at, at + 1)
    tag, denied = tags[at], stance.assertion is ABSENT
    if tag == T.NOT and tags[at + 1] == T.IN:
        return Stance(UNSTATED)  # "in the stroma, not in the tumor" denies no tumor
    if tag in T.NO + T.NOT:
        if denied and at == first and entry.words[0] in ("without", "devoid"):  # "is not without atypia"
            return stance._replace(assertion=PRESENT)
        if denied and at == first and entry.words[0] in ("none", "neither") and stance.cue and stance.cue[0] > at:
            return stance._replace(assertion=PRESENT)  # "None of them is lost"
        return (
            stance._replace(assertion=ABSENT, cue=cue)
            if headed or stance.assertion is not UNSTATED or not stance.cue
            else None
        )
    if tag == T.VERSUS:
        _hedge_last(tags, first, at, stances)
        return stance._replace(assertion=POSSIBLE, cue=cue)
    if tag == T.HEDGE:
        if not _HEDGED.search(tags, at + 1, min(stop, at + 8)) and entry.words[-1] not in ("of", "for"):
            if at + 1 == stop or tags[at + 1] not in T.ORIGIN + T.QUALIFIER + T.WORD + T.SITE + T.GRADED:
                _hedge_last(tags, first, at, stances)  # but "carcinoma, likely metastatic" doubts no carcinoma
            return None
        if tags[at + 1 : at + 3] == T.FOR + T.THE:
            return None  # "the differential for this tumor"
        begins = not denied or (headed and tags[at - 1] in T.COMMA + T.AND)  # not in "no cells suspicious for X"
        return stance._replace(assertion=POSSIBLE, cue=cue) if begins else None
    if tag == T.AFFIRM:
        return frame if entry.value == "reset" or (denied and tags[at - 1] == T.COMMA) else None
    if tag == T.HISTORY:
        if entry.words == ("known",) and stance.relation and stance.relation.name == "isInvolved":
            return None  # "involved by the known carcinoma"
        if stance.assertion in (PRESENT, POSSIBLE) and come_back(passage, first, at):
            return None
        of_disease = entry.value != "specimen" or _EARLIER_DISEASE.match(tags, at + 1, stop)
        if of_disease and stance.cue and tags[stance.cue[0]] == T.PURPOSE:  # "similar to the known carcinoma"
            stance = frame
        return stance._replace(cue=cue, earlier=HISTORY) if of_disease else None
    if tag == T.PURPOSE and at == first and stance.relation and stance.cue and stance.cue[0] > at:
        return None if entry.words[-1] == "for" else Stance(UNSTATED, cue)  # "Testing for X was negative"
    return Stance(UNSTATED, cue)


def _after_head(passage: Passage, at: int, stop: int, stance: Stance, governed: bool, inner: bool) -> Stance | None:
    """The stance past a comma or a preposition that follows a noun; None where the cue's reach ends."""
    tags, tag = passage.tags, passage.tags[at]
    if stance.assertion is UNSTATED and not stance.cue and tag in T.COMMA + T.WITH:
        return None
    if tags[at - 1 : at + 1] == T.AND + T.WITH and not governed:
        return None
    if stance.assertion in (UNSTATED, ABSENT) and tags[at : at + 2] == T.COMMA + T.WITH:
        return None
    if tags[at - 1 : at + 1] == T.SIGNAL + T.IN and not _TESTED.search(tags, at, stop):
        return None if stance.assertion is ABSENT else stance  # "no staining in the tumor" denies no tumor
    if tags[at - 1] in T.SIGNAL + T.ASPECT + T.CARRIER + T.METHOD or stance.assertion is UNSTATED:
        return stance
    if tag == T.COMMA:
        return stance if _list_goes_on(passage, at, stop, stance, governed, inner) else None
    if stance.earlier or (tags[at - 1] in T.MARKER + T.CLOSE + T.CELL and T.MARKER in tags[at:stop]):
        return stance
    if tag == T.WITH:  # "free of tumor with reactive changes"
        return (
            None
            if stance.assertion is ABSENT and tags[at - 1] in T.LESION + T.DIAGNOSIS and (inner or governed)
            else stance
        )
    if tag == T.BY and passage.entries[at - 1].words[-1] == "involvement" and T.DIAGNOSIS in tags[at : at + 4]:
        return stance  # "no marrow involvement by lymphoma"
    definite = tags[at + 1 : at + 2] == T.THE
    if tag == T.OF:
        only_named = tags[at - 1] == T.INVASION or (tags[at - 1] == T.FEATURE and definite)
        return Stance(UNSTATED) if only_named else stance
    if stance.assertion is ABSENT and not (tag == T.IN and definite):
        return Stance(UNSTATED)  # "no invasion by carcinoma" neither affirms nor denies the carcinoma
    return None if tag == T.IN else stance


def _list_goes_on(passage: Passage, comma: int, stop: int, stance: Stance, governed: bool, inner: bool) -> bool:
    tags = passage.tags
    new_item = _NEW_ITEM.match(tags, comma + 1, stop)
    if _ONLY.match(tags, comma + 1, stop) and passage.entries[comma + 2].words == ("only",):
        return False
    attributive = stance.cue is not None and tags[stance.cue[1] - 1 : stance.cue[1] + 1] == T.RESULT + T.FEATURE
    if governed and stance.relation and not attributive:
        return T.MARKER in tags[comma:stop] or not new_item
    if _ALTERNATIVES.match(tags, comma + 1, stop) or _MARKERS_GO_ON.match(tags, comma - 1, stop):
        return True
    if new_item or (inner and stance.assertion is ABSENT) or not _LIST_GOES_ON.match(tags, comma + 1, stop):
        return False
    _, value, words = passage.entries[comma + 1]
    return bool(stance.earlier) or not (value in _DEGREES or (stance.assertion is POSSIBLE and words[0] in _SURE))


def _hedge_last(tags: str, first: int, cue: int, stances: dict[int, Stance]) -> None:
    for at in range(cue - 1, max(first, cue - 5) - 1, -1):
        if tags[at] in T.OBSERVATION:
            stance = stances.get(at, PLAIN)
            if stance.assertion is PRESENT:
                stances[at] = stance._replace(assertion=POSSIBLE, cue=(cue, cue + 1))
            return
