"""Words whose tag depends on their neighbors: "stains" as a noun or a verb, ALL as a leukemia or a plain word."""

import re
from dataclasses import replace
from itertools import compress, count
from operator import itemgetter

from kg.knowledge import tags as T
from kg.knowledge.lexicon import Entry, Lexicon
from kg.knowledge.spelling import join_keys
from kg.terms.legends import sense_of_legend, without_bracketed_legends
from kg.text import tokens as G
from kg.text.passage import Passage

# Items that the code below may change, whatever their word
_MAY_CHANGE = T.pattern("""
    [MARKER DIAGNOSIS METHOD HISTORY LEGEND] | WORD (?<=[CELL TUMOR THEY WHICH MARKER].)
  | PLUS (?<=OPEN.) | DASH (?<=[MARKER CODE OPEN COLON SLASH].)
  | NUMBER (?:(?<=THE.) (?=SITE? PROCEDURE) | (?<=PROCEDURE [OF FROM IN].))
  | FOR (?:(?<=PROCEDURE.)|(?<=PROCEDURE COMMA.)|(?<=IN WORD.))
  | RESULT (?<=[NO THE PREPOSITION CARRIER ADVERB QUALIFIER].)
""")
YEAR = re.compile(r"(?:19|20)\d\d")
_BREAK = re.compile(f"[{G.PARAGRAPH}{G.TITLE_STOP}{G.TITLE_LINE}{G.STOP}{G.LINE}]")
_ATTRIBUTE = T.pattern("""
    (?:. [NO THE PREPOSITION CARRIER] | [NO THE PREPOSITION] [ADVERB QUALIFIER])
    RESULT [MODIFIER CARRIER]* [TARGET CARRIER WORD SITE PLAIN PIECE]
""")
_UNKNOWN_VERB = T.pattern("[CELL TUMOR THEY WHICH MARKER] WORD [THE NO] | [CELL THEY] WORD [MARKER QUALIFIER]")
_STAINS_CELLS = T.pattern("MARKER WORD [QUALIFIER ADVERB]* CELL")
_NAMES_DISEASE = T.HISTORY + T.AFFIRM + T.HEDGE + T.CARRIER + T.ORIGIN + T.FOR + T.VERSUS + T.QUALIFIER
_TESTED = T.pattern("[FOR SLASH] MARKER | . MARKER [PLUS DASH SLASH COLON AND BE COMMA] | . MARKER RESULT (?!IN)")
_ASIDE = T.pattern("COMMA [BUT ADVERB] COMMA (?: (?=[VERB NOT]) | (?<=BE...) )")
_SHARES_RESULT = T.pattern("(?:[COMMA AND OR]+ MARKER DASH?)+ RESULT")  # "CD20- and IgD-positive"
_INDICATION = T.pattern("[THE QUALIFIER SITE SIDE ORIGIN]* [DIAGNOSIS FEATURE] (?![PLAIN METHOD WORD])")
_WITHIN_PHRASE = G.SPACE + G.WRAP + G.FALSE_STOP + G.LINE + G.STOP + G.WIDE
_CHANGES = {"isMethylated", "isMutated", "isAmplified", "isRearranged", "isDeleted"}
_OBSERVED = {tag + T.OPEN for tag in T.TUMOR + T.FEATURE + T.INVASION}
_REACH = 4


def settle_senses(passage: Passage, lexicon: Lexicon) -> Passage:
    passage = replace(passage, tags=without_bracketed_legends(_with_asides_as_adverbs(passage.tags)))
    tags, entries = passage.tags, passage.entries
    settled = list(tags)
    by_word = compress(count(), map(lexicon.senses.__contains__, map(itemgetter(2), entries)))
    by_tag = (found.start() for found in _MAY_CHANGE.finditer(tags))
    for at in {*by_word, *by_tag}:
        if entry := _sense(passage, at, lexicon):
            entries[at], settled[at] = entry, entry.tag
    return replace(passage, tags="".join(settled))


def _with_asides_as_adverbs(tags: str) -> str:
    """The commas of "CD30, however, labels" part nothing."""
    return _ASIDE.sub(lambda aside: T.ADVERB * len(aside[0]), tags)


def _sense(passage: Passage, at: int, lexicon: Lexicon) -> Entry | None:
    """What an item is here, if not what the lexicon has."""
    tags, gaps, entry = passage.tags, passage.gaps, passage.entries[at]
    tag, value, words = entry
    if tag != tags[at]:
        return None  # part of an aside
    if tag == T.WORD and _is_verb(passage, at):
        return Entry(T.SHOWS, "states", words) if gaps[at] == G.SPACE and gaps[at + 1] in _WITHIN_PHRASE[:2] else None
    if tag == T.NUMBER:  # "the 2021 biopsy", "the biopsy of 2021"
        return (
            Entry(T.HISTORY, "specimen" if tags[at - 1] == T.THE else "clause", words)
            if YEAR.fullmatch(value)
            else None
        )
    if tag == T.FOR:  # "resection for perforation"
        return Entry(T.HISTORY, "", words) if _INDICATION.match(tags, at + 1) and gaps[at] == G.SPACE else None
    if tag == T.LEGEND and value:
        return sense_of_legend(passage, at)
    if tag in T.HISTORY + T.LEGEND:  # what is said of patients is general, unlike what is said of the patient
        plural = "patients" in passage.quote(at, at + 1).lower()
        if "patient" in words and plural is (tag == T.HISTORY):
            return Entry(T.LEGEND if plural else T.HISTORY, "", words)
    if tag in T.PLUS + T.DASH and tags[at - 2 : at] in _OBSERVED and tags[at + 1] == T.CLOSE:  # "Necrosis (-)"
        return Entry(T.RESULT, "isPresent" if tag == T.PLUS else "isAbsent", words)
    if tag == T.DIAGNOSIS and gaps[at + 1] == G.HYPHEN and passage.entries[at + 1].words == ("like",):
        return Entry(T.QUALIFIER, "", words)  # a lymphoma-like infiltrate is no lymphoma
    if tag == T.DASH:
        return Entry(T.MINUS, "", words) if _is_minus(passage, at) else None
    if (value == "isPresent" or (value == "isPending" and tags[at - 1] == T.THE)) and _is_attribute(passage, at):
        return Entry(T.QUALIFIER, "", words)
    if value in _CHANGES and tags[at + 1] == T.MARKER and _is_attribute(passage, at):
        return Entry(T.SIGNAL, value, words)  # "no methylated MGMT promoter"
    if tag == T.NO and _answers_form(passage, at):
        return Entry(T.RESULT, "isAbsent", words)
    if words == ("?",) and gaps[at : at + 2] == 2 * G.GLUED and tags[at + 1] not in T.CLOSE + T.COMMA + T.RESULT:
        return Entry(T.SYMBOL, "", words)  # a letter that OCR couldn't read
    if tag == T.MARKER and gaps[at - 1 : at + 1] == G.GLUED + G.HYPHEN and tags[at - 2 : at] == T.NUMBER + T.LETTER:
        return Entry(T.WORD, "", words)  # the end of an identifier: "S12-01A-PR"
    if tag == T.MARKER and passage.ends[at] - passage.starts[at] == 2 and passage.quote(at, at + 1).islower():
        return None if _TESTED.match(tags, at - 1) else Entry(T.WORD, "", words)  # "ar" is mostly a damaged "are"
    if rules := lexicon.senses.get(words):
        end = _BREAK.search(gaps, at + 1 + (tag == T.SEMICOLON), at + 2 * _REACH)
        wraps = end and gaps[end.start()] == G.LINE and tags[end.start()] == T.MARKER and tag != T.SEMICOLON
        ends = end and (_ends_value(passage, end.start()) if tag == T.NO else not wraps)
        stop = end.start() if end and ends else at + 2 * _REACH
        opens = gaps[at] in G.TITLE_STOP + G.PARAGRAPH and tag != T.NO and tags[at - 1] != T.COLON
        earlier = T.PADDING if opens else tags[max(0, at - _REACH) : at]
        for before, after, new_tag, new_value in rules:
            if after.match(tags, at + 1, stop) and before.search(earlier):
                return Entry(new_tag, new_value, words)
    elif len(words) == 1 and lexicon.acronyms.get(words[0]) is entry and (word := lexicon.entries.get(words[0])):
        plain = not _names_disease(passage, at) if word.tag == T.THE else _in_capitals(passage, at)
        return word if plain else None
    return None


def _is_verb(passage: Passage, at: int) -> bool:
    """A word that no list has, between a subject and an object."""
    if _UNKNOWN_VERB.match(passage.tags, at - 1):
        return True
    return bool(_STAINS_CELLS.match(passage.tags, at - 1)) and passage.text[passage.ends[at] - 1] == "s"


def _is_attribute(passage: Passage, at: int) -> bool:
    """ "No identifiable tumor", "well-formed glands"."""
    before_noun = _ATTRIBUTE.match(passage.tags, at - 2) and passage.gaps[at + 1] in _WITHIN_PHRASE
    return bool(before_noun) or (passage.gaps[at] == G.HYPHEN and passage.tags[at - 1] in T.ADVERB + T.QUALIFIER)


def _answers_form(passage: Passage, at: int) -> bool:
    """The "No" of "NECROSIS No ULCERATION Yes", where a form has lost its layout."""
    if passage.tags[at - 1] not in T.FEATURE + T.INVASION or passage.gaps[at] not in G.SPACE + G.WIDE:
        return False
    capitalized = passage.tags[at + 1] in T.TARGET and passage.text[passage.starts[at + 1]].isupper()
    return capitalized and passage.quote(at, at + 1) == "No"


def _ends_value(passage: Passage, at: int) -> bool:
    return passage.gaps[at] != G.STOP or not passage.flattened or T.COLON in passage.tags[at : at + _REACH]


def _is_minus(passage: Passage, at: int) -> bool:
    """A dash that is a marker's result, as in "CD5-, CD23(-)", and doesn't lead to one, as in "CD5- negative"."""
    before, after = passage.tags[max(0, at - 2) : at], passage.tags[at + 1 : at + 2]
    if before.endswith(T.OPEN):
        return after == T.CLOSE
    if after == T.WORD and passage.entries[at + 1].words == ("ve",):
        return True
    if (shared := _SHARES_RESULT.match(passage.tags, at + 1, at + 20)) and passage.gaps[shared.end() - 1] == G.HYPHEN:
        return False
    leads_on = after and after in T.RESULT + T.NUMBER + T.ADVERB + T.QUALIFIER + T.SIGNAL + T.NO + T.NOT + T.SCORE
    if leads_on and passage.gaps[at + 1] not in G.PARAGRAPH + G.TITLE_STOP:
        return False
    if before[-1:] in (T.MARKER, T.CODE):
        return (
            passage.gaps[at] == G.GLUED
            or after in T.SEPARATOR + T.CLOSE + T.MARKER
            or passage.gaps[at + 1] in G.LINE + G.PARAGRAPH + G.TITLE_STOP
        )
    return before in (T.MARKER + T.COLON, T.PLUS + T.SLASH) and after in T.SEPARATOR + T.MARKER


def _names_disease(passage: Passage, at: int) -> bool:
    """ALL is a leukemia only where a disease is expected, and no noun follows."""
    expected = passage.tags[at - 1] in _NAMES_DISEASE or passage.tags[at - 2] == T.HEADING
    ends = passage.gaps[at + 1] in G.APART
    return expected and (ends or passage.tags[at + 1] in T.COMMA + T.IN + T.WITH + T.OPEN + T.OR + T.PADDING)


def _in_capitals(passage: Passage, at: int) -> bool:
    """Whether an acronym that is also a word stands where capitals say nothing, and no result follows it."""
    if (
        passage.tags[at + 1 : at + 2]
        in T.COLON + T.PLUS + T.RESULT + T.SIGNAL + T.METHOD + T.COMMA + T.CLOSE + T.PADDING
    ):
        return False
    after = passage.text[passage.ends[at] : passage.ends[at] + 12]
    return after.isupper() and passage.gaps[at + 1] not in G.PARAGRAPH + G.STOP


def completed(lexicon: Lexicon, first: tuple[str, ...], other: tuple[str, ...]) -> Entry | None:
    """The term that `first` is short for beside `other`: "lymphatic" before "or vascular invasion"."""
    start = "".join(first)
    for cut in range(1, len(other)):
        key = start
        for word in other[cut:]:
            key = join_keys(key, word)
        if key in lexicon.entries:
            return lexicon.entries[key]
    return None
