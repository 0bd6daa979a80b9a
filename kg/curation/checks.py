"""What is wrong with a new edit, beyond what replaying it shows."""

from collections.abc import Iterator, Sequence

from kg.knowledge import changes as C
from kg.knowledge import tags as T
from kg.knowledge.knowledge import Knowledge
from kg.knowledge.overlay import Problem
from kg.knowledge.spelling import spelling_key
from kg.knowledge.vocabulary import Vocabulary

LONGEST = 200  # characters


def unfit_texts(changes: Sequence[C.Change]) -> list[Problem]:
    """Text that must not reach the vocabulary's tables."""
    return [
        Problem(
            at,
            text if text in getattr(change, "spellings", ()) else None,
            f"{text[:40]!r} is not plain text of up to {LONGEST} characters without a |",
        )
        for at, change in enumerate(changes)
        for text in C.texts_of(change)
        if len(text) > LONGEST or "|" in text or not text.isprintable()
    ]


def clashes(changes: Sequence[C.Change], knowledge: Knowledge) -> Iterator[Problem]:
    """Terms that would take the place of a cue, and cues that would take the place of anything."""
    lexicon = knowledge.lexicon
    cues: dict[str, C.Change] = {}
    for at, change in enumerate(changes):
        for spelling in _new_spellings(change):
            if (cue := lexicon.clash(spelling)) and not knowledge.vocabulary.find(spelling):
                only = None if spelling == getattr(change, "label", None) else spelling
                yield Problem(at, only, f"“{spelling}” is a word of the grammar ({T.NAMES[cue.tag].lower()})")
        if isinstance(change, C.Phrase | C.Cue):
            key = spelling_key(change.phrase)
            if concept := knowledge.vocabulary.find(change.phrase):
                yield Problem(at, None, f"“{change.phrase}” already means “{concept.label}”")
            elif cue := lexicon.clash(change.phrase.lower()):
                meaning = " ".join(filter(None, (T.NAMES[cue.tag].lower(), cue.value)))
                yield Problem(at, None, f"“{change.phrase}” is a cue already ({meaning})")
            elif cues.setdefault(key, change) != change:
                yield Problem(at, None, f"“{change.phrase}” is given two meanings")


def _new_spellings(change: C.Change) -> tuple[str, ...]:
    match change:
        case C.Add():
            return change.label, *change.spellings
        case C.Spell(spelling=spelling) | C.Rename(label=spelling):
            return (spelling,)
    return ()


def overlapping(mine: Sequence[C.Change], theirs: Sequence[C.Change], vocabulary: Vocabulary) -> bool:
    """Whether they changed a concept or a phrase that I change, or reshaped one that I name. Two who only add
    spellings or codes are not in each other's way."""

    def things(texts: Iterator[str]) -> set[str]:
        return {found.label if (found := vocabulary.find(text)) else spelling_key(text) for text in texts}

    def subjects(changes: Sequence[C.Change]) -> set[str]:
        return things(text for each in changes for text in C.texts_of(each)[:1])

    reshaping = [each for each in theirs if isinstance(each, C.Move | C.Merge | C.Retire)]
    named = things(text for each in mine for text in (*getattr(each, "parents", ()), getattr(each, "into", "")) if text)
    deciding = [[each for each in side if not isinstance(each, C.Spell | C.Code)] for side in (mine, theirs)]
    return bool(
        subjects(deciding[0]) & subjects(theirs)
        or subjects(mine) & subjects(deciding[1])
        or named & subjects(reshaping)
    )
