"""Tests of DNA repair, whose result is part of a name: "microsatellite stable", "MSI-H", "dMMR"."""

from kg.findings.reading import Reading
from kg.findings.stance import ABSENT, OPPOSITE, PRESENT, Stance
from kg.knowledge import tags as T
from kg.triples.clause import Clause

# Low instability is treated as stability is
_RESULTS = {
    "microsatellite instability": dict.fromkeys(("high", "h", "unstable"), PRESENT)
    | dict.fromkeys(("stable", "stability", "mss", "low", "l"), ABSENT),
    "mismatch repair protein": dict.fromkeys(("proficient", "proficiency", "pmmr", "mmrp"), PRESENT)
    | dict.fromkeys(("deficient", "deficiency", "dmmr", "mmrd"), ABSENT),
}
_BEFORE_RESULT = T.pattern("(?:OPEN MARKER CLOSE)? [PLAIN METHOD]? [COLON DASH BE]*")
_IN_GENERAL = {"if", "when", "associated", "probability"}  # "a tumor is MSI-H if two loci shift"


def repair_status(reading: Reading, at: int, clause: Clause, says: Stance | None) -> Stance | None:
    """Of the marker at an item, where its own last word or the next word is a result."""
    entries, sentence = reading.entries, reading.sentence
    results = _RESULTS.get(entries[at].value)
    if not results or not _IN_GENERAL.isdisjoint(reading.words(sentence.first, sentence.stop)):
        return None
    between = _BEFORE_RESULT.match(reading.tags, at + 1, sentence.stop)
    for item in (at, between.end()) if between and between.end() < sentence.stop else (at,):
        if said := results.get(entries[item].words[-1]):
            stance = reading.stance(at) if reading.stance(at).cue else reading.stance(item)
            if says and says.relation is None and stance.cue is None and item >= clause.object:
                stance = says  # "is not MSI-H"
            if stance.assertion in (PRESENT, ABSENT):
                stance = stance._replace(assertion=said if stance.assertion is PRESENT else OPPOSITE[said])
            return stance._replace(cue=(item, item + 1), relation=None)
    return None
