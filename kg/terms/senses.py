"""Words whose tag depends on their neighbors: "stains" as a noun or a verb, ALL as a leukemia or a plain word."""

import re
from dataclasses import replace
from itertools import compress, count
from operator import itemgetter

from kg.knowledge import tags as T
from kg.knowledge.lexicon import Entry, Lexicon
from kg.knowledge.spelling import join_keys
from kg.text import tokens as G
from kg.text.passage import Passage

# A word's key: the rules that retag it. Each is the tags that must precede it, those that must follow, and its sense.
_RULES: dict[str, list[tuple[str, str, str, str]]] = {}
for _keys, _before, _after, _tag, _value in [
    ("stain label mark", "[MARKER CLOSE METHOD WHICH] ADVERB*", "[THE LETTER QUALIFIER CELL SITE ADVERB TUMOR CARRIER]",
     T.STAINS, "highlights"),
    ("stain label mark", "[CELL TUMOR THEY NOT WHICH] ADVERB*", "ADVERB* [FOR WITH RESULT]", T.STAINS, "expresses"),
    ("stain", "", "", T.METHOD, "test method"),
    ("infiltrate", "[TUMOR CELL THEY WHICH ADVERB AND NOT TO]", "[THE INTO]|AND INVADES|QUALIFIER* SITE", T.INVADES, "invades"),
    ("infiltrating invading", "", "[THE INTO TO]|[QUALIFIER SIDE]* SITE+ (?![MODIFIER]* [TUMOR CELL MARGIN])",
     T.INVADES, "invades"),
    ("invasive", "", "[INTO TO]", T.INVADES, "invades"),
    ("reactive", "", "[FOR WITH TO] [^COMMA]{0,3} MARKER", T.RESULT, "isPositive"),
    ("likely", "", "[WORD QUALIFIER SHOWS AFFIRM BUT OBSERVATION THE LETTER ORIGIN SITE]", T.HEDGE, ""),
    ("uncertain indeterminate borderline unknown undetermined", "OF", "[QUALIFIER WORD PLAIN ORIGIN]", T.QUALIFIER, ""),
    ("potential", "QUALIFIER", "", T.WORD, ""),
    ("variant", "MARKER CODE?", "", T.SIGNAL, "mutation"),
    ("variant", "", "[BE RESULT NOT]* IN MARKER", T.SIGNAL, "mutation"),
    ("ca", "SITE", "$|[^NUMBER]", T.DIAGNOSIS, "malignant neoplasm"),
    ("reactive", "MARKER|BE ADVERB*", "CELL|IN|$", T.RESULT, "isPositive"),
    ("lacking", "BE ADVERB*", "$|[IN COMMA AND SEMICOLON]", T.RESULT, "isAbsent"),
    ("lost", "[BE SHOWS CELL] ADVERB*", "[QUALIFIER THE]* [MARKER SIGNAL]", T.SHOWS, "lacks"),
    ("reaction", "RESULT", "", T.SIGNAL, "expression"),
    ("clear", "", "[CELL FEATURE QUALIFIER WORD SITE PLAIN CARRIER ASPECT]|[TO OR AND] (?:QUALIFIER|WORD)", T.QUALIFIER, "clear"),
    ("present", "THE", "", T.AFFIRM, ""),
    ("excluding", "[TUMOR COMMA OPEN]", "[THE SITE]", T.PURPOSE, ""),
    ("no", "", "NUMBER (?![NODE])|ROMAN", T.PLAIN, ""),
    ("no", "[COLON DASH EQUALS]", "$|[COMMA OPEN SEMICOLON CLOSE]|[^COLON RESULT VERB]{1,3} COLON", T.RESULT, "isAbsent"),
    ("no", "[FEATURE INVASION CLOSE TIMES HEDGE]", "$", T.RESULT, "isAbsent"),
    ("?", "[FEATURE INVASION DIAGNOSIS]", "RESULT|NO $", T.COLON, ""),
    ("invaded infiltrated penetrated breached replaced", "[TUMOR CELL BE WHICH AND] ADVERB*", "[THE INTO]|SITE", T.INVADES, "invades"),
    ("bright dim strong weak", "BE ADVERB*", "FOR", T.RESULT, "isPositive"),
    ("confined limited", "MARKER BE ADVERB*", "TO", T.RESULT, "isPresent"),
    (";", "[TARGET CLOSE GRADE]", "NOT? RESULT (?:$|[COLON SEMICOLON])|NO $", T.COLON, ""),
    ("key", "[^QUALIFIER BLOCK]", "COLON", T.LEGEND, ""),
    ("a", "", "[MODIFIER OBSERVATION NUMBER PIECE COUNT CARRIER HISTORY HEDGE RESULT NODE METHOD]", T.THE, ""),
    ("have has had", "", "ADVERB* NOT? ADVERB* [BE RESULT]", T.BE, ""),
]:  # fmt: skip
    for _key in _keys.split():
        _RULES.setdefault(_key, []).append((_before, _after, _tag, _value))

_SENSES: dict[tuple[str, ...], list[tuple[re.Pattern[str], re.Pattern[str], str, str]]] = {
    (key,): [(T.pattern(f"(?:{before})$"), T.pattern(after), tag, value) for before, after, tag, value in rules]
    for key, rules in _RULES.items()
}
_MAY_CHANGE = T.pattern(
    "[MARKER DIAGNOSIS METHOD] | WORD (?<=[CELL TUMOR THEY WHICH MARKER].) | RESULT (?<=[NO THE PREPOSITION CARRIER ADVERB QUALIFIER].) | DASH (?<=[MARKER CODE OPEN COLON SLASH].)"
)
_BREAK = re.compile(f"[{G.PARAGRAPH}{G.TITLE_STOP}{G.TITLE_LINE}{G.STOP}{G.LINE}]")
_ATTRIBUTE = T.pattern(  # "no identifiable tumor"
    "(?:. [NO THE PREPOSITION CARRIER] | [NO THE PREPOSITION] [ADVERB QUALIFIER]) RESULT [MODIFIER CARRIER]* [TARGET CARRIER WORD SITE]"
)
_UNKNOWN_VERB = T.pattern("[CELL TUMOR THEY WHICH MARKER] WORD [THE NO] | [CELL THEY] WORD [MARKER QUALIFIER]")
_TESTED = T.pattern("[FOR SLASH] MARKER | . MARKER [RESULT PLUS DASH SLASH COLON AND BE COMMA]")
_WITHIN_PHRASE = G.SPACE + G.WRAP + G.FALSE_STOP + G.LINE + G.STOP + G.WIDE
_REACH = 4


def settle_senses(passage: Passage, lexicon: Lexicon) -> Passage:
    tags, entries = passage.tags, passage.entries
    settled = list(tags)
    by_word = compress(count(), map(_SENSES.__contains__, map(itemgetter(2), entries)))
    by_tag = (found.start() for found in _MAY_CHANGE.finditer(tags))
    for at in {*by_word, *by_tag}:
        if entry := _sense(passage, at, lexicon):
            entries[at], settled[at] = entry, entry.tag
    return replace(passage, tags="".join(settled))


def _sense(passage: Passage, at: int, lexicon: Lexicon) -> Entry | None:
    """What an item is here, if not what the lexicon has."""
    tags, gaps, entry = passage.tags, passage.gaps, passage.entries[at]
    tag, value, words = entry
    if tag == T.WORD and _UNKNOWN_VERB.match(tags, at - 1):
        return Entry(T.SHOWS, "states", words) if G.SPACE == gaps[at] and gaps[at + 1] in _WITHIN_PHRASE[:2] else None
    if tag == T.DASH:
        return Entry(T.MINUS, "", words) if _is_minus(passage, at) else None
    if value == "isPresent" and _is_attribute(passage, at):
        return Entry(T.QUALIFIER, "", words)
    if tag == T.NO and _answers_form(passage, at):
        return Entry(T.RESULT, "isAbsent", words)
    if words == ("?",) and gaps[at : at + 2] == 2 * G.GLUED and tags[at + 1] not in T.CLOSE + T.COMMA + T.RESULT:
        return Entry(T.SYMBOL, "", words)  # a letter that OCR couldn't read
    if tag == T.MARKER and passage.ends[at] - passage.starts[at] == 2 and passage.quote(at, at + 1).islower():
        return None if _TESTED.match(tags, at - 1) else Entry(T.WORD, "", words)  # "ar" is mostly a damaged "are"
    if rules := _SENSES.get(words):
        end = _BREAK.search(gaps, at + 1 + (tag == T.SEMICOLON), at + 2 * _REACH)
        stop = end.start() if end and (tag != T.NO or _ends_value(passage, end.start())) else at + 2 * _REACH
        for before, after, new_tag, new_value in rules:
            if after.match(tags, at + 1, stop) and before.search(tags, max(0, at - _REACH), at):
                return Entry(new_tag, new_value, words)
    elif len(words) == 1 and lexicon.acronyms.get(words[0]) is entry and _in_capitals(passage, at):
        return lexicon.entries.get(words[0])
    return None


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
    leads_on = after and after in T.RESULT + T.NUMBER + T.ADVERB + T.QUALIFIER + T.SIGNAL + T.NO + T.NOT + T.SCORE
    if leads_on and passage.gaps[at + 1] not in G.PARAGRAPH + G.TITLE_STOP:
        return False
    if before[-1:] in (T.MARKER, T.CODE):
        return (
            passage.gaps[at] == G.GLUED
            or after in T.SEPARATOR + T.CLOSE + T.MARKER
            or passage.gaps[at + 1] in G.LINE + G.PARAGRAPH
        )
    return before in (T.MARKER + T.COLON, T.PLUS + T.SLASH) and after in T.SEPARATOR + T.MARKER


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
