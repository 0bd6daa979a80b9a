"""The relations of a clause or a line: verb groups, results and the colons of keys."""

from typing import NamedTuple

from kg.knowledge import tags as T
from kg.text import tokens as G
from kg.text.passage import Passage

_RELATION = T.pattern("""
    (?=[COLON DASH EQUALS VERB RESULT NOT ADVERB] | NO INVADES) (?:
      (?: (?P<key> [COLON DASH EQUALS]+ ) (?:QUALIFIER{1,2} (?=RESULT))? )?
      (?: [BE MAY WILL NOT ADVERB] | NO (?=INVADES) | (?<=ADVERB) [AND TO] (?=ADVERB)
        | (?<=BE) [QUALIFIER THE] (?=ADVERB* RESULT) )*+
      (?P<core> [SHOWS STAINS RESULT] | INVADES (?:[AND OR] ADVERB* INVADES)? )
    | [COLON DASH EQUALS]+
    | ADVERB* [BE MAY WILL] [BE MAY WILL NOT ADVERB]* )
""")
_FINITE = T.pattern("[BE MAY WILL COLON DASH EQUALS]")
_LINK = T.pattern("(?:ADVERB|OPEN [^CLOSE]{1,4} CLOSE)* (?:HEADING (?=[FOR WITH]))? [FOR OF WITH BY FROM TO]")
_ANSWER = T.pattern("AMOUNT | NO | $")
_BETWEEN_NUMBERS = T.pattern("(?<=[NUMBER PERCENT CODE ROMAN]) [DASH EQUALS] [NUMBER CODE ROMAN]")
_ASIDE_OF_KEY = T.pattern("[^OPEN CLOSE]{0,8} CLOSE COLON")
_TARGET = T.pattern("TARGET")
_IN_CELLS = T.pattern("[IN BY] [THE MODIFIER]* [CELL TUMOR]+")  # "Positive in the tumor cells: CD138"
_NOUN = T.pattern("[THE MODIFIER CARRIER OBSERVATION MARKER]")
_CONTENT = T.pattern("[TARGET SIGNAL SITE NUMBER CODE EDGE NO SIDE]")
_OBSERVATIONS = T.pattern("(?:[MODIFIER]* [DIAGNOSIS FEATURE INVASION] [COMMA AND OR]*)+ $")
_INTERJECTED = T.pattern("COMMA [^COMMA NO NOT HEDGE HISTORY TARGET]{1,4} COMMA")
_LISTED = T.pattern("[THE MODIFIER CARRIER]* TARGET")
_BULLETS = T.PADDING + T.BULLET + T.COMPARE
_SEPARATOR = T.pattern("SEPARATOR")
_LINKS = {  # the prepositions with which a result passes on to what follows
    "isPositive": T.FOR + T.WITH + T.TO, "isNegative": T.FOR + T.WITH + T.OF + T.TO, "isEquivocal": T.FOR + T.WITH,
    "isFree": T.OF + T.FROM + T.BY + T.FOR, "isInvolved": T.BY + T.WITH, "isAbsent": T.FOR + T.OF,
    "isPossible": T.FOR + T.OF, "isPending": T.FOR,
}  # fmt: skip
_LIGHT = {"isPresent", "isPending", "shows", "expresses", "highlights", ""}  # these yield to a relation that follows


class Group(NamedTuple):
    """The items of one relation."""

    first: int
    stop: int
    core: int  # the item that says what the relation is; -1 for a copula or a colon alone
    keyed: bool  # it opens with the colon or dash after a key
    finite: bool
    governs: bool


def find_relations(passage: Passage, first: int, stop: int) -> list[Group]:
    tags, entries = passage.tags, passage.entries
    groups: list[Group] = []
    for found in _RELATION.finditer(tags, first, stop):
        start, end = found.span()
        core, keyed = found.start("core"), tags[start] in _KEYS
        if keyed and core < 0 and (_BETWEEN_NUMBERS.match(tags, start) or _is_hyphen(passage, start, end)):
            continue
        if _ASIDE_OF_KEY.match(tags, end, stop) and tags.rfind(T.OPEN, first, start) > tags.rfind(
            T.CLOSE, first, start
        ):
            continue  # "Necrosis (present/absent):"
        finite, governs = _FINITE.search(tags, start, end) is not None, True
        if core >= 0 and tags[core] == T.RESULT:
            link = _LINK.match(tags, end, stop)
            governs = link is not None and link[0][-1] in _LINKS.get(entries[core].value, "")
            if link and governs:
                end = link.end()
            elif entries[core].value in ("isPresent", "isPossible") and _NOUN.match(tags, end, stop):
                governs = _is_active(passage, start, core)
        elif core >= 0:
            verb = entries[core].words[0]
            inflected = not verb.endswith(("ing", "ed")) or verb == "bring" or _is_past(passage, core)
            finite = finite or (inflected and tags[start - 1] != T.TO)
        group = Group(start, end, core, keyed, finite, governs)
        while groups and (merged := _merge(passage, groups[-1], group, stop)):
            groups.pop()
            group = merged
        groups.append(group)
    return groups


_KEYS = T.COLON + T.DASH + T.EQUALS


def _is_hyphen(passage: Passage, start: int, end: int) -> bool:
    """The dash of a word that was broken at the end of a line, or of "bi- and multinucleated"."""
    glued = passage.tags[start:end] == T.DASH and passage.gaps[start] == G.GLUED
    return glued and (passage.gaps[end] in G.WRAP + G.FALSE_STOP or passage.tags[end] in T.AND + T.OR + T.COMMA)


def _is_active(passage: Passage, start: int, core: int) -> bool:
    """A participle with an object: "I have not seen necrosis", "imaging favored myxoma", "it is not observed X"."""
    tags, verbs = passage.tags, {entry.words[0] for entry in passage.entries[start:core]}
    if tags[start - 1] == T.THEY:
        return passage.entries[core].value == "isPresent"
    if passage.gaps[core + 1] not in G.SPACE + G.WRAP:
        return False
    if verbs & {"has", "have", "had"}:
        return "been" not in verbs
    return start == core and tags[start - 1] in T.METHOD + T.WORD and _is_past(passage, core)


def _is_past(passage: Passage, core: int) -> bool:
    words = passage.entries[core].words
    return len(words) == 1 and words[0].endswith("ed")


def _merge(passage: Passage, last: Group, group: Group, stop: int) -> Group | None:
    """One relation for two where they are one: "is seen to invade", "positive for:", "Nodes involved: none"."""
    tags = passage.tags
    touching = last.stop == group.first or tags[last.stop : group.first] == T.TO
    if group.keyed and not last.keyed:
        if tags[group.first] != T.COLON and not touching or _SEPARATOR.search(tags, last.stop, group.first):
            return None
        if tags[group.first] == T.DASH and tags[last.first - 1] == T.MARKER and not last.governs:
            return None  # "CD3 negative - 2 blocks"
        answered = (group.core >= 0 and tags[group.core] == T.RESULT) or _ANSWER.match(tags, group.stop, stop)
        if not answered and (
            not _TARGET.search(tags, last.stop, group.first) or _IN_CELLS.fullmatch(tags, last.stop, group.first)
        ):
            if _lists(passage, last, group, stop) or (last.governs and last.stop == group.first):
                return last._replace(stop=group.stop, governs=True)
        in_key = touching or (
            not last.finite and (last.governs or tags[last.stop] in T.PREPOSITION + T.OPEN + T.CLOSE + T.NODE)
        )
        lists_them = touching and not answered and tags[last.first - 1] == T.MARGIN  # "Margins positive: deep"
        return group if in_key and not lists_them and (answered or tags[group.first] == T.COLON) else None
    if last.keyed and last.core < 0 and not group.keyed and not group.governs and not group.finite:
        if group.first - last.stop < 7 and not _CONTENT.search(tags, last.stop, group.first):
            return group._replace(first=last.first, keyed=True, finite=True)  # "Invasion: (select one) absent"
    if last.core < 0 and not last.keyed and not group.finite and _INTERJECTED.fullmatch(tags, last.stop, group.first):
        return group._replace(first=last.first, finite=True)  # "is not, in fact, positive"
    if _is_fronted(passage, last, group):
        return last._replace(stop=group.stop, finite=True, governs=True)
    if tags[group.stop] == T.SIGNAL and not tags[last.stop : group.first].strip(T.QUALIFIER):
        touching = touching or tags[last.stop - 1] == T.SHOWS  # "shows weak positive staining"
    if touching and not group.keyed and (passage.entries[last.core].value if last.core >= 0 else "") in _LIGHT:
        if group.core >= 0 and (tags[last.core] != T.RESULT or tags[group.core] != T.RESULT or group.finite):
            return group._replace(first=last.first, keyed=last.keyed, finite=last.finite)
    return None


def _is_fronted(passage: Passage, result: Group, copula: Group) -> bool:
    """A result that opens its sentence is said of what follows the copula: "Not seen are necrosis and atypia"."""
    tags = passage.tags
    if copula.core >= 0 or result.governs or result.finite or tags[result.stop : copula.stop] != T.BE:
        return False
    opens = passage.gaps[result.first] in G.APART or tags[result.first - 1] in T.PADDING + T.SEMICOLON
    return opens and _LISTED.match(tags, copula.stop) is not None


def _lists(passage: Passage, result: Group, colon: Group, stop: int) -> bool:
    """A result that heads a list, as in "Negative stains: CK7, CK20" and "Absent: necrosis, ulceration"."""
    tags = passage.tags
    opens_line = passage.gaps[result.first] in G.APART or tags[result.first - 1] in _BULLETS
    if result.core >= 0 and opens_line and not result.finite and result.stop == colon.first:
        if tags[result.core] == T.RESULT and _OBSERVATIONS.match(tags, colon.stop, stop):
            return True
    return T.MARKER in passage.tags[colon.stop : min(stop, colon.stop + 2)] and result.core >= 0
