"""Names made of words that are usually something else: Anna Gross, Dr. He, STONE, MARK. Their place gives them away."""

import re

from kg.masking.words import Tagger, Words

_ODD = "[fcyTM]"
_SINGLE = re.compile(
    rf"""(?={_ODD}) (?<=[GgUuIT.:_]) (?:
         (?: (?<=[Gg]) | (?<=[GgU]I) | (?<=[GgU]I\.) ) (?P<ending>[fcyT]) (?= ,?C | [/_(\#] | ,[V\#] | $ )
       | (?<=G) (?P<titled>{_ODD}) (?= [fVybB&,*(/_] | $ )
       | (?: (?<=[TGUu]) | (?<=T\.) ) [fc] (?![:9wEM]) | (?: (?<=[LR]:) | (?<=[LR]:_) )
         [fc] (?= ,?[GSUugs](?!:) ) )""",
    re.VERBOSE,
)
_VALUE = re.compile(r"(?<=L:)M(?=[/_]|$)")
_AS_GIVEN = {"G": "G", "U": "U"}
_WORD = "[GSUugsmfM]"
_PAIR = re.compile(
    rf"""(?<=[LRB]) [:,(]?"? (?= (?P<after>{_WORD},?{_WORD}) (?![:E]) ) | (?<=b) :?" (?= (?P<quoted>{_WORD},{_WORD}) )
       | (?= (?P<before>{_WORD},?{_WORD}) (?: [,(_]{{0,2}} [\#VCR] | /[LR] | fI9- ) )""",
    re.VERBOSE,
)


def with_odd_names(words: Words, tagger: Tagger) -> Words:
    tags, written = list(words.tags), words.written
    for found in _SINGLE.finditer(words.tags):
        word = written[at := found.start()]
        if word.istitle() if found["titled"] else word[0].isupper() and (found["ending"] or _is_listed(word, tagger)):
            tags[at] = "s"
    for found in _PAIR.finditer(words.tags):
        first, stop = found.span(found.lastgroup or 0)
        given, surname = (stop - 1, first) if stop - first == 3 else (first, stop - 1)
        is_name = tags[given] in "GUgm" and (tags[given] in "GU" or tagger.is_given(written[given]))
        if is_name and written[surname][0].isupper() and tagger.is_surname(written[surname]):
            tags[given], tags[surname] = _AS_GIVEN.get(tags[given], "g"), "S" if tags[surname] in "GSU" else "s"
    for found in _VALUE.finditer(words.tags):
        if written[found.start() - 2].lower().endswith("name") and not tagger.is_term(written[found.start()]):
            tags[found.start()] = "s"
    return words._replace(tags="".join(tags))


def _is_listed(word: str, tagger: Tagger) -> bool:
    """In capitals, TO and NO are far more often words."""
    return tagger.is_surname(word) and word not in ("TO", "NO", "AN", "SO")
