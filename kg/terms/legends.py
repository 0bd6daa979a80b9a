"""Legend cues that don't make their whole sentence a legend: "HER2 is negative (cutoff 10%), per the guidelines"."""

from kg.knowledge import tags as T
from kg.knowledge.lexicon import Entry
from kg.text.passage import Passage

_BRACKETED = T.pattern("""
    (OPEN (?:[^OPEN CLOSE LEGEND]{0,12} [COMMA SEMICOLON])?) ([^OPEN CLOSE LEGEND]{0,8} LEGEND [^OPEN CLOSE]{0,20})
    CLOSE
""")
# "(0 negative, 2+ equivocal, 3+ positive)"
_SCALE = T.pattern(
    "(OPEN) ((?:[NUMBER PLUS PERCENT COMPARE DASH TO OR EQUALS COLON]++ RESULT [COMMA SEMICOLON]?){2,}) CLOSE"
)
_STATES = T.pattern("[MARKER GRADE SYSTEM] [^LEGEND COMPARE IF]{0,8} [RESULT NUMBER ROMAN]")
_CONDITION = T.pattern("[COMPARE IF]")
_CITING = {"per", "according", "by", "using", "based", "under", "following"}
_REACH = 18


def without_bracketed_legends(tags: str) -> str:
    for legend in (_SCALE, _BRACKETED) if T.LEGEND in tags else (_SCALE,):
        tags = legend.sub(lambda aside: aside[1] + T.SYMBOL * len(aside[2]) + T.CLOSE, tags)
    return tags


def sense_of_legend(passage: Passage, at: int) -> Entry | None:
    """What the cue is, where it only says by which rule this case's result was given."""
    tags, (_, value, words) = passage.tags, passage.entries[at]
    near = max(0, at - _REACH), at + _REACH
    if value == "verdict" and not _CONDITION.search(tags, *near):
        return Entry(T.RESULT, "isPositive", words)
    if value == "rule" and _STATES.search(tags, *near) and not _CONDITION.search(tags, *near):
        cited = words[-1] == "according" or any(e.words[0] in _CITING for e in passage.entries[max(0, at - 7) : at])
        return Entry(T.PLAIN, "", words) if cited else None
    return None
