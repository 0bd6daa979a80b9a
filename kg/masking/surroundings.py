"""Identifiers keep company. In a line or sentence that has one, a capitalized word must show that it is none."""

import re
from collections.abc import Iterable, Iterator

from faker.providers.address.en_US import Provider as UnitedStates

from kg.masking.words import Tagger, Words

_SEGMENT = re.compile(r"(?:[^/.]|(?<=[IpTLC])\.|(?<=[TC]\.)/)+")
_TELLING = re.compile(r"[N#]|[LR]:|B")
_KEY = r"(?![:*]?[:#]|\*9|'?E)"
# N is a name that has been found.
_SUSPECT = re.compile(rf"(?:I\.?)* [GSUugs] {_KEY} (?:,?I(?![wM]))? | 9", re.VERBOSE)
_ATTACHED = re.compile(
    rf"""(?<![MEf9]) (?:I\.)+ (?=N) | W+ (?=[N\#]) | (?<=[N\#]) (?:W{_KEY})+ | (?<=[N\#],) (?:W{_KEY})+ (?=[GSUsg.]|$)
       | (?<=\#,) 99? (?=N) | (?<=[L:B/("]) W[ms] (?=N) | (?<=N,) W[ms] (?=[;_"\#]|$)
       | (?<=[yB]) m (?=[fb,]|$) | (?<=C&) [wa] $ | (?<=C\.&) [wa] $""",
    re.VERBOSE,
)
_INITIALS = re.compile(r"V[fw]*\((?P<list>u(?:[,&][uM])+)\*")
_NEXT = re.compile(r"[N#],?([^N#,/])(?![9:w])")
_ENDINGS = frozenset(("Jr", "JR", "Sr", "SR", *UnitedStates.states_abbr)) - {"MD", "IN", "OR", "ID", "CT", "MS"}
_SHORT = re.compile(r"(?![NM][OX]$|II)[A-Z]\w{1,4}")
_CODE = re.compile(r"[A-Z]{1,4}\d{4,}")


def find_company(words: Words, names: Iterable[tuple[int, int]], tagger: Tagger) -> Iterator[tuple[int, int]]:
    """More runs of words, beside the runs that are `names` and what is masked already."""
    marked = list(words.tags)
    for first, stop in names:
        marked[first:stop] = "N" * (stop - first)
    tags, written = "".join(marked), words.written
    yield from (found.span("list") for found in _INITIALS.finditer(tags))
    yield from (found.span(1) for found in _NEXT.finditer(tags) if written[found.start(1)] in _ENDINGS)
    for segment in _SEGMENT.finditer(tags):
        if not _TELLING.search(segment[0]):
            continue
        first, stop = segment.span()
        clinical = any(tags[at] in "ME" and tagger.is_term(written[at]) for at in range(first, stop))
        for found in _ATTACHED.finditer(tags, first, stop):
            is_key = found[0][0] == "W" and tags[found.end() : found.end() + 1] == "#"
            if not is_key and not (clinical and written[found.start()].isupper() and found[0][0] != "I"):
                yield found.span()
        for found in _SUSPECT.finditer(tags, first, stop):
            at = found.start() + len(found[0]) - len(found[0].lstrip("I."))
            word, opens = written[at], at == first and tags[at + 1 : at + 2] in ("w", "a", "f", "M")
            if tags[at] == "9":
                suspect = not clinical and bool(_CODE.fullmatch(word))
            elif clinical:
                suspect = word.istitle() and (tags[at] in "GSU" or (tags[at] in "gs" and _inside_sentence(words, at)))
            elif tags[at] == "u":  # a long one is a scanner's error
                suspect = bool(_SHORT.fullmatch(word)) and not opens
            else:
                suspect = tags[at] in "GSU" or not opens
            if suspect and not tagger.is_term(word):
                yield found.span()


def _inside_sentence(words: Words, at: int) -> bool:
    return at > 1 and (words.written[at - 1].islower() or words.tags[at - 1] in ",(" and words.tags[at - 2] in "N#")
