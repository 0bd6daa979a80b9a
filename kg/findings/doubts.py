"""Whether a phrase with a vague head states an observation: "solid areas" does, "other areas" doesn't.

A small learned model decides. Diagnoses and named features need no such decision.
"""

from kg.findings.reading import Reading
from kg.findings.stance import ABSENT, Stance
from kg.knowledge import tags as T
from kg.model import Section

_PLACED = T.pattern("[MARGIN NODE]")
_DESCRIBED = T.pattern("[BE COLON] [ADVERB NOT]* [QUALIFIER WORD]")
_PARTS_OF_ANY = ("nucleus", "cytoplasm", "chromatin", "cellularity")  # alone, these state nothing


def is_observation(reading: Reading, first: int, head: int, stance: Stance, stop: int | None = None) -> bool:
    """Of the phrase from `first` to its head, or on to `stop`."""
    tags, entries, sentence, names = reading.tags, reading.entries, reading.sentence, T.NAMES
    entry, stop, word = entries[head], stop or head + 1, reading.knowledge.word_feature
    if entry.tag == T.FEATURE and not (first == head and entry.value in _PARTS_OF_ANY):
        return True
    if entry.tag == T.FEATURE and (described := _DESCRIBED.match(tags, stop, sentence.stop)):
        return described.end() - 1 not in reading.claimed  # else the adjective is the finding
    if entry.tag == T.LESION and stance.assertion is ABSENT and stance.cue and stance.cue[1] == sentence.stop:
        if first == sentence.first and stance.cue[0] == stop:  # "Tumor is not seen."
            return True
    if sentence.section is Section.GROSS and entry.tag in T.LESION + T.ASPECT:
        return False  # the naked eye sees masses and areas everywhere
    kind, of_head, assertion = names[entry.tag], word["head"](entry), stance.assertion.value
    before = names[tags[first - 1]] if first > sentence.first else "-"
    after = names[tags[stop]] if stop < sentence.stop else "-"
    bare = "bare" if first == head else "modified"
    placed = _PLACED.search(tags, sentence.first, sentence.stop)
    features = [
        of_head,
        f"{of_head} {bare}",
        f"{kind} {bare} {assertion}",
        f"{kind} {assertion} {stance.relation.name if stance.relation else '-'}",
        f"{kind} {sentence.section}",
        f"{kind} before {before}",
        f"{kind} after {after}",
        f"{assertion} {before} {after}",
        f"{kind} of {names[tags[first - 2]] if first > sentence.first + 1 else '-'} {before}",
        f"{kind} {'named' if head < sentence.named else 'placed' if placed else 'free'}",
    ]
    if any(other.words[0] in reading.knowledge.lexicon.traits for other in entries[first:stop]):
        features.append("trait")
    if _DESCRIBED.match(tags, stop, sentence.stop):
        features.append(f"{kind} described")
    if T.MARKER in tags[sentence.first : sentence.stop]:
        features.append(f"{kind} stained")
    if T.PROCEDURE in tags[head : sentence.stop]:
        features.append(f"{kind} of a procedure")
    if entry.tag == T.CELL:
        features.append(f"role {reading.concepts[entry.value].role}")
    for other in entries[first:head] + entries[head + 1 : min(stop, head + 5)]:
        features += (
            word["with"](other),
            f"{kind} with {names[other.tag]} {other.value if other.tag == T.QUALIFIER else '-'}",
        )
    return reading.knowledge.observation_model(features, reading.passage.span(first, stop)) == "yes"
