"""Specimen parts: which part of the case each sentence speaks of."""

from collections.abc import Iterable
from typing import NamedTuple

from kg.knowledge import tags as T
from kg.knowledge.vocabulary import Vocabulary
from kg.model import Section, Specimen
from kg.text.passage import Passage
from kg.text.sections import Placed

_LABEL = T.pattern(
    "(?:[PART PIECE] BULLET?)? OPEN? ([LETTER NUMBER ROMAN]) (?:[DASH AND COMMA] [LETTER NUMBER])* "
    "(?:CLOSE [COLON DASH]? | COLON | DASH (?!NUMBER) | $)"
)
_NAME = T.pattern(
    "[^COLON VERB RESULT NO DIAGNOSIS FEATURE INVASION SIZE DEPTH GRADE UNIT TOTAL STAGE MARKER EXAMINED DISTANCE]*"
)
_ASIDES = (Section.COMMENT, Section.SYNOPTIC, Section.STUDIES)  # these may stand between the parts of a diagnosis
_PLACE = T.pattern("[SITE NODE]")
_PLACE_ALONE = T.pattern("[SIDE SITE NODE COMMA QUALIFIER EDGE LESION]+ COLON")


class Sentence(NamedTuple):
    first: int
    stop: int
    section: Section | None
    specimen: str | None
    named: int  # where the name of a part ends, in the sentence that opens with it; else `first`
    fresh: bool  # a heading or a new part stands right before it


def split_specimens(
    passage: Passage, placed: Iterable[Placed], vocabulary: Vocabulary
) -> tuple[list[Sentence], tuple[Specimen, ...]]:
    """The sentences without their item numbers, and the parts in their order."""
    tags = passage.tags
    sentences: list[Sentence] = []
    parts: dict[str, Specimen] = {}
    current = label = None
    loose = True  # the current part has neither label nor procedure, so a bare site may follow it as the next part
    resumed: tuple[Section | None] | None = None  # the section that has begun again without a heading
    in_diagnosis = False
    for first, stop, section, fresh in placed:
        if fresh:
            resumed = None
            aside = in_diagnosis and section in _ASIDES
            in_diagnosis = aside or section is Section.DIAGNOSIS
            current, loose = None, section is not Section.SYNOPTIC
        if (item := _LABEL.match(tags, first, stop)) and (item.end() < stop or not label):
            label, first = passage.quote(*item.span(1)).upper(), item.end()
            if first == stop:
                continue
        named = first
        if label or (section is not Section.GROSS and T.PROCEDURE in tags[first:stop]) or loose:
            end = _name_end(tags, first, stop, bool(label))
            if end and (label or T.PROCEDURE in tags[first:end] or _PLACE_ALONE.match(tags, first, stop)):
                part = _specimen(passage, first, end, label, vocabulary)
                loose = not label and not part.procedure and section is not Section.SYNOPTIC
                current = _enter(parts, part)
                named, fresh = end, True
                if section is Section.HISTORY and end < stop and (not loose or part.site is not None):
                    resumed = (None,)
                elif in_diagnosis and section in _ASIDES and label and (end < stop or part.procedure):
                    resumed = (Section.DIAGNOSIS,)
            elif label in parts and section is not Section.DIAGNOSIS and (label or "").isalpha():
                current = label
        if resumed:
            section = resumed[0]
        label = None
        sentences.append(Sentence(first, stop, section, current, named, fresh))
    return sentences, tuple(parts.values())


def _name_end(tags: str, first: int, stop: int, labelled: bool) -> int | None:
    """Where a part's name ends, if the sentence opens with one."""
    name = _NAME.match(tags, first, stop)
    assert name
    end = name.end()
    if end < stop and tags[end] != T.COLON:
        end = max(tags.rfind(T.DASH, first, end), tags.rfind(T.PROCEDURE, first, end) + 1 if labelled else 0)
    if end <= first or end - first > 30:
        return None
    has_place = _PLACE.search(tags, first, end) is not None
    has_procedure = T.PROCEDURE in tags[first:end]
    if labelled:
        return end if has_place or has_procedure or T.MARGIN in tags[first:end] else None
    return end if has_place and (end < stop or T.COMMA in tags[first:end]) else None


def _specimen(passage: Passage, first: int, stop: int, label: str | None, vocabulary: Vocabulary) -> Specimen:
    procedure = passage.first_value(T.PROCEDURE, first, stop)
    site = main_site(passage, first, stop, vocabulary) or (vocabulary.concepts[procedure].site if procedure else None)
    return Specimen(label, passage.starts[first], site, side_in(passage, first, stop), procedure)


def side_in(passage: Passage, first: int, stop: int) -> str | None:
    """The first side that a stretch names, as a word of its own or in a term such as "left upper lobe"."""
    for entry in passage.entries[first:stop]:
        if entry.tag == T.SIDE:
            return entry.value
        if entry.tag in T.SITE + T.PROCEDURE and (side := entry.value.partition(" ")[0]) in (
            "left",
            "right",
            "bilateral",
        ):
            return side
    return None


def main_site(passage: Passage, first: int, stop: int, vocabulary: Vocabulary) -> str | None:
    """The lymph nodes that a stretch names, or else its first organ, narrowed by any part of it that follows."""
    node = passage.tags.find(T.NODE, first, stop)
    best, listed = None, passage.tags.find(T.AND, first, stop)
    for found in _PLACE.finditer(passage.tags, first, stop):
        site = vocabulary.concepts[passage.entries[found.start()].value]
        if node >= 0 and found[0] != T.NODE and T.AND not in passage.tags[first:node] and node - first < 6:
            continue
        if best is not None and found.start() > listed > 0:
            break  # "Uterus, cervix and ovaries" is the uterus
        if best is None or (best.label in site.ancestors and listed < 0) or (site.icdo and not best.icdo):
            best = site
    return best.label if best else None


def _enter(parts: dict[str, Specimen], part: Specimen) -> str:
    """Record a part, or add to what is known of it. One without a label gets "part" and its number."""
    label = part.label or next(
        (
            key
            for key, old in parts.items()
            if (old.site, old.side) == (part.site, part.side) and not _differ(old, part)
        ),
        f"part{len(parts) + 1}",
    )
    old = parts.get(label, part)
    parts[label] = Specimen(
        label, old.start, old.site or part.site, old.side or part.side, old.procedure or part.procedure
    )
    return label


def _differ(one: Specimen, other: Specimen) -> bool:
    return None not in (one.procedure, other.procedure) and one.procedure != other.procedure
