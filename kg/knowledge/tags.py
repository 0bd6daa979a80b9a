"""The types of tokens. Each is one character, so that a sentence is a string and a grammar rule a regular expression.

Rules are written with the names: `pattern("NUMBER (TIMES NUMBER)* UNIT")`. Cue lists and relations use them too.
"""

import re
from itertools import chain

_new = map(chr, chain(range(ord("a"), ord("z") + 1), range(0xA1, 0x100))).__next__

# Terms of the vocabulary
DIAGNOSIS = _new()
LESION = _new()  # tumor, mass, lesion: words that mostly carry another fact
FEATURE = _new()
CELL = _new()
MARKER = _new()
SITE = _new()
NODE = _new()  # lymph nodes and their groups
PROCEDURE = _new()
METHOD = _new()

# Other words and numbers
WORD = _new()  # any that no list has
PLAIN = _new()  # an everyday word, listed so that it isn't taken for a damaged term
QUALIFIER = _new()  # prominent, focal, papillary
ADVERB = _new()
TRAIT = _new()  # an adjective that states a feature, its value: atrophic. In a sentence it is a QUALIFIER
CARRIER = _new()  # areas of, evidence of: says nothing by itself
ASPECT = _new()  # features, change, component: heads that make a feature of their modifiers
NUMBER = _new()
COUNT = _new()  # a number in words
ROMAN = _new()
LETTER = _new()
CODE = _new()  # letters with digits: a block, or a marker that the vocabulary lacks
TNM = _new()  # what may be a T, N or M category

# Punctuation
COMMA = _new()
COLON = _new()
SEMICOLON = _new()
OPEN = _new()
CLOSE = _new()
SLASH = _new()
DASH = _new()
PLUS = _new()
MINUS = _new()
PERCENT = _new()
EQUALS = _new()
COMPARE = _new()
BULLET = _new()
SYMBOL = _new()
PADDING = _new()  # before and after the text

# Function words
THE = _new()
AND = _new()
OR = _new()
BUT = _new()
WHICH = _new()
THEY = _new()
OF = _new()
FOR = _new()
WITH = _new()
BY = _new()
TO = _new()
IN = _new()
FROM = _new()
INTO = _new()
TIMES = _new()
IF = _new()
RESPECTIVELY = _new()
BE = _new()
MAY = _new()
WILL = _new()
NOT = _new()

# Cues that govern what follows them
NO = _new()
HEDGE = _new()
VERSUS = _new()
AFFIRM = _new()
HISTORY = _new()
RELATIVE = _new()
PURPOSE = _new()  # to look for, in contrast to: what follows is only named
CONTROL = _new()
LEGEND = _new()  # the sentence explains a method or a scale
ORIGIN = _new()

# Relation phrases of the ontology
SHOWS = _new()  # a verb with an object: shows, lacks, suggests
RESULT = _new()  # said of what precedes it or, with a preposition, of what follows: negative, identified
STAINS = _new()  # highlights, expresses
SIGNAL = _new()  # a result as a noun: expression, loss, mutation
INVADES = _new()
INVASION = _new()

# Words of measurements, counts, margins, grades and stages
UNIT = _new()
SIZE = _new()
DEPTH = _new()
DISTANCE = _new()
PIECE = _new()  # specimen, fragment
MARGIN = _new()
EDGE = _new()  # the name of a margin: proximal, deep
EXAMINED = _new()
TOTAL = _new()
GRADE = _new()
GRADED = _new()  # poorly differentiated, high grade
SYSTEM = _new()
COMPONENT = _new()  # of a grade
STAGE = _new()
SCORE = _new()
SIDE = _new()

# The layout of a report
HEADING = _new()
PART = _new()
BLOCK = _new()  # cassette, submitted

# Groups
OBSERVATION = DIAGNOSIS + LESION + FEATURE + CELL + INVASION + ASPECT
TUMOR = DIAGNOSIS + LESION
AMOUNT = NUMBER + COUNT
MODIFIER = WORD + PLAIN + QUALIFIER + ADVERB + SITE + SIDE + EDGE + ORIGIN + GRADED
PREPOSITION = OF + FOR + WITH + BY + TO + IN + FROM + INTO
SEPARATOR = COMMA + AND + OR + SEMICOLON + BUT
VERB = BE + SHOWS + STAINS + INVADES + MAY + WILL
TARGET = OBSERVATION + MARKER + MARGIN + NODE  # what a result can be said of

BY_NAME: dict[str, str] = {name: tags for name, tags in globals().items() if name.isupper()}
NAMES = {tag: name for name, tag in BY_NAME.items() if len(tag) == 1}


def pattern(rule: str) -> re.Pattern[str]:
    """Compile a regular expression over tag names. Inside square brackets, names and groups add up."""

    def spell(part: re.Match[str]) -> str:
        tags = re.sub(r"[A-Z]{2,}", lambda name: BY_NAME[name[0]], part[0])
        return tags if tags.startswith("[") or len(tags) == 1 else f"[{tags}]"

    return re.compile("".join(re.sub(r"\[[^\]]+\]|[A-Z]{2,}", spell, rule).split()))
