"""What a sentence states without a term: by an adjective, or in a phrase that the vocabulary lacks.

Such a phrase is kept without a concept, for a curator.
"""

import re

from kg.findings.carriers import carrier_of
from kg.findings.doubts import is_observation
from kg.findings.reading import Reading
from kg.knowledge import tags as T
from kg.model import Kind, Section
from kg.terms.senses import completed

# A noun phrase with no known head, where a sentence puts its findings
_PHRASE = T.pattern("""
    (?: ^ | (?<=[SHOWS WITH NO CARRIER COMMA AND OR BE FOR AFFIRM HEDGE COLON]) ) THE?
    (?P<phrase> [QUALIFIER ADVERB SITE WORD]{0,4}
        (?: WORD | (?<=QUALIFIER) SITE | (?<=BE) QUALIFIER | (?<=BE ADVERB) QUALIFIER ) )
    (?= $ | [COMMA AND OR IN WITH OF BE RESULT OPEN SEMICOLON BUT] )
""")
_ADJECTIVES = T.pattern("[QUALIFIER ADVERB WORD AND OR COMMA TO]*+ (?![OBSERVATION SITE PIECE PLAIN NODE])")
_DISEASE = re.compile(r".{3}(?:oma|itis|osis|plasia|pathy)$")
_FIRST = T.pattern(
    "THE? (?P<phrase> [QUALIFIER ADVERB SITE WORD]{0,4} WORD ) (?= $ | [COMMA AND OR IN WITH OF BE RESULT OPEN])"
)


def read_unmatched(reading: Reading) -> None:
    tags, sentence = reading.tags, reading.sentence
    if sentence.section in (Section.GROSS, Section.SPECIMENS):
        return
    opening = _FIRST.match(tags, sentence.named, sentence.stop)
    others = _PHRASE.finditer(tags, opening.end() if opening else sentence.named, sentence.stop)
    for found in (opening, *others) if opening else others:
        first, stop = found.span("phrase")
        head = stop - 1
        if head in reading.claimed or _shares_head(reading, head):
            continue
        word, stance = reading.entries[head].words[-1], reading.stance(head)
        if tags[head] == T.WORD and _DISEASE.search(word):
            reading.add(Kind.DIAGNOSIS, first, stop, stance)
        elif len(word) > 3 and reading.clauses and _is_stated(reading, first):
            if is_observation(reading, first, head, stance):
                reading.add(
                    Kind.FEATURE,
                    first,
                    stop,
                    stance,
                    next(
                        filter(None, map(reading.knowledge.lexicon.traits.get, sorted(reading.words(first, stop)))),
                        None,
                    ),
                    subject=carrier_of(reading, first),
                    qualifiers=reading.qualifiers(first, stop),
                )
            elif tags[head] == T.WORD and stance.relation:
                reading.add(Kind.PHRASE, first, stop, stance)


def _shares_head(reading: Reading, at: int) -> bool:
    """ "Popcorn" is no phrase of its own in "popcorn or lymphocyte-predominant cell"."""
    if reading.tags[at + 1] not in T.AND + T.OR or reading.tags[at + 2] not in T.OBSERVATION:
        return False
    return completed(reading.knowledge.lexicon, reading.entries[at].words, reading.entries[at + 2].words) is not None


def _is_stated(reading: Reading, first: int) -> bool:
    """It is shown, seen or denied, or stands in a sentence about a lesion or cells."""
    stretch = reading.tags[reading.sentence.first : reading.sentence.stop]
    return first in reading.stances or any(tag in stretch for tag in T.SHOWS + T.NO + T.OBSERVATION)


def read_traits(reading: Reading) -> None:
    """A feature stated as an adjective: "the endometrium is atrophic"."""
    tags, traits = reading.tags, reading.knowledge.lexicon.traits
    if reading.sentence.section is Section.GROSS:
        return
    for clause, says in zip(reading.clauses, reading.said, strict=True):
        if tags[clause.relation] in T.BE + T.COLON + T.ADVERB and (says is None or says.relation is None):
            stated = _ADJECTIVES.match(tags, clause.object, clause.object_stop)
            for at in range(*stated.span()) if stated else ():
                if (concept := traits.get(reading.entries[at].words[0])) and tags[at] == T.QUALIFIER:
                    kind = Kind(reading.concepts[concept].kind)
                    reading.add(kind, at, at + 1, says or reading.frame(at), concept, subject=carrier_of(reading, at))
                    reading.claimed.add(at)
