"""A sentence's items as the words that a parser is given. It never sees the text, so it can't move an offset."""

import re

from kg.knowledge import tags as T
from kg.text import tokens as G
from kg.text.passage import Passage
from kg.triples.stanza_model import Tagging, Word

_TERMS = T.TARGET + T.SITE + T.PROCEDURE + T.METHOD + T.SIGNAL + T.CODE + T.TNM
_NAMES = T.MARKER + T.CODE + T.TNM
_PHRASES = T.VERB + T.RESULT + T.NOT + T.NO + T.CARRIER + T.HEDGE + T.AFFIRM + T.HISTORY + T.PURPOSE + T.VERSUS
_PHRASES += T.SEPARATOR + T.PREPOSITION + T.ADVERB + T.IF + T.THE + T.THEY + T.WHICH
_PIECE = re.compile(r"can(?=not)|\w+(?=n't)|n't|\w+|\S")
_PLURAL = re.compile(r"[^isu]s$|(?:ae|[lec]i)$")
_NOUN, _NOUNS = Tagging("NOUN", "NN", "Number=Sing"), Tagging("NOUN", "NNS", "Number=Plur")
_ADJECTIVE, _PARTICIPLE = Tagging("ADJ", "JJ", "Degree=Pos"), Tagging("VERB", "VBN", "Tense=Past|VerbForm=Part")
_VERBS = {
    "ing": Tagging("VERB", "VBG", "Tense=Pres|VerbForm=Part"),
    "ed": _PARTICIPLE,
    "s": Tagging("VERB", "VBZ", "Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin"),
    "": Tagging("VERB", "VBP", "Mood=Ind|Number=Plur|Person=3|Tense=Pres|VerbForm=Fin"),
}


def words_of(passage: Passage, first: int, stop: int) -> tuple[list[Word], list[int]]:
    """The words, and each one's item. A term is one word, and a phrase such as "ruled out" is several."""
    words: list[Word] = []
    items: list[int] = []
    for at in range(first, stop):
        tag, written = passage.tags[at], passage.quote(at, at + 1)
        if tag in T.PLUS + T.MINUS and at > first and passage.gaps[at] == G.GLUED:
            words[-1] = words[-1]._replace(form=words[-1].form + written)  # CD20+
            continue
        if tag in _NAMES:
            forms = ["-".join(written.split())]
        elif tag in _PHRASES:
            forms = _PIECE.findall(written.lower().replace("’", "'"))
        else:
            forms = written.lower().split()[-1:]  # a term's head stands for it
        forms = forms or [written]
        words += [Word(forms[0], _known(tag, forms[0])), *map(Word, forms[1:])]
        items += [at] * len(forms)
    words[0] = words[0]._replace(form=words[0].form[:1].upper() + words[0].form[1:])
    return [*words, Word(".")], [*items, stop]


def _known(tag: str, form: str) -> tuple[Tagging, ...]:
    """The parts of speech that the lexicon allows."""
    if tag in T.SITE + T.EDGE and form.endswith(("al", "ic", "ary", "ous", "ar", "ior")):
        return _ADJECTIVE, _NOUN
    if tag in _TERMS:
        return (_NOUNS if tag not in _NAMES and _PLURAL.search(form) else _NOUN,)
    if tag in T.SHOWS + T.STAINS + T.INVADES and form not in ("i", "we", "neither"):
        verb = next(tagging for ending, tagging in _VERBS.items() if form.endswith(ending))
        return verb, _ADJECTIVE, Tagging("AUX", "VBZ")
    if tag in T.RESULT + T.QUALIFIER + T.GRADED and not form.endswith("ly"):
        return (_PARTICIPLE, _ADJECTIVE) if tag == T.RESULT and form.endswith("ed") else (_ADJECTIVE, _PARTICIPLE)
    return ()
