"""Whether a phrase with a vague head states an observation: "solid areas" does, "other areas" doesn't.

A small learned model decides. Diagnoses and named features never come here.
"""

from kg.findings.reading import Reading
from kg.findings.scope import Stance
from kg.knowledge import tags as T


def is_observation(reading: Reading, first: int, head: int, stance: Stance, stop: int | None = None) -> bool:
    """Of the phrase from `first` to its head, or on to `stop`."""
    tags, entries, sentence, names = reading.tags, reading.entries, reading.sentence, T.NAMES
    entry, stop = entries[head], stop or head + 1
    if entry.tag == T.FEATURE:
        return True
    kind, word = names[entry.tag], reading.known_word(head)
    said = stance.relation.name if stance.relation else "-"
    before = names[tags[first - 1]] if first > sentence.first else "-"
    after = names[tags[stop]] if stop < sentence.stop else "-"
    bare = "bare" if first == head else "modified"
    features = [
        f"head {word}",
        f"head {word} {bare}",
        f"{kind} {bare} {stance.assertion}",
        f"{kind} {stance.assertion} {said}",
        f"{kind} {sentence.section}",
        f"{kind} before {before}",
        f"{kind} after {after}",
        f"{stance.assertion} {before} {after}",
        f"{kind} of {names[tags[first - 2]] if first > sentence.first + 1 else '-'} {before}",
        f"{kind} {'named' if head < sentence.named else 'placed' if T.MARGIN in tags[sentence.first : sentence.stop] or T.NODE in tags[sentence.first : sentence.stop] else 'free'}",
    ]
    if entry.tag == T.CELL:
        features.append(f"role {reading.concepts[entry.value].role}")
    for at in (*range(first, head), *range(head + 1, min(stop, head + 5))):
        features += (
            f"with {reading.known_word(at)}",
            f"{kind} with {names[tags[at]]} {entries[at].value if tags[at] == T.QUALIFIER else ''}",
        )
    return reading.knowledge.observation_model(features, reading.passage.span(first, stop)) == "yes"
