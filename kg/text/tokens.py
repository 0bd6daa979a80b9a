"""Tokens, each with the gap before it. Full stops, line breaks and hyphens are gaps, not tokens.

What a gap means depends on the words around it, so here it is only classified; `sentences` decides.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from operator import iadd, itemgetter
from typing import Any, NamedTuple

from kg.knowledge import tags as T
from kg.knowledge.lexicon import Entry, Lexicon
from kg.knowledge.spelling import spelling_key, word_key
from kg.text.damage import Speller
from kg.text.forms import BLANK, only_ticked

# Gaps
GLUED = "g"
HYPHEN = "h"
SPACE = "s"
WIDE = "w"  # between the columns of a table
WRAP = "r"  # a line break before a small letter
FALSE_STOP = "f"  # a full stop before a small letter: a line break that became one
LINE = "l"  # a line break before a word in capitals, a number or a sign
TITLE_LINE = "L"  # before a capitalized word
STOP = "t"
TITLE_STOP = "T"
PARAGRAPH = "P"  # an empty line, or a full stop that ends its line
APART = PARAGRAPH + TITLE_STOP + TITLE_LINE  # something new begins after these

# What the matcher has to do at a token
FRAGMENT = "f"  # it may be a piece of a broken word
ALONE = "-"
_JOINED = "j"  # two words that have run together; the tokenizer itself parts them

# What belongs to no token, though it is no gap by itself. It is blanked first, so that a piece needs no context.
_NOISE = re.compile(
    r"['’](?<=\w.) ?[sS]\b|\((?<=[a-zA-Z].)[sS]\)|::(?=\w)|\x1b\[[\d;]{0,12}m|\.(?<=[^\W\dxX]\.|\.\.)(?<!\sO\.)(?=\d)"
)
_STOP = "\x01"
_GAP = r"""(?:[\s"'`“”‘’_|~^\x00-\x08\x0e-\x1b\u00ad\u200b-\u200f\u2060\ufeff]++|\.(?!\d))*+"""
_HYPHENS = "-‐‑"
_TOKEN = r"""(?:
    [a-z]{3,}+(?![^\W_]|[\u0300-\u036f])  # most are plain words
  | [A-Z]?[a-z]{3,}+(?=[A-Z][A-Za-z]|\d(?!(?![cm]m|x)[a-z]{2}))
  | [a-z]?CD\d++(?=dim|bright|pos|neg) | [A-Z]{5,}+(?=\d) | [A-Z]{4}(?=p[TN]\d)  # run into the next word
  | (?<=[\d\ ])[cm]m(?=[A-Z][a-z]) | O\.\d++ | \d\.l(?=\ ?[cm]m)
  | (?!(?:[xX]|[cm]m(?=[xX]\d))(?:\.?\d|[xX]\d))[^\W\d_][^\W_]*+(?:[\u0300-\u036f]+[^\W_]*)*+
  | \d++(?:\.\d++|,\d\d?(?![,\d])
      |(?<!(?i:grade|level|stage|score|group)\ \d)(?:\ ?[.,]\ ?[\dO]|\ ?\.\ ?\d\d)(?=\ ?(?:[xX×]|[cCmM][mM])))?
  | \.\d++ | [cm]m | \S )"""
_PIECE = re.compile(rf"(?:(?<=\w)[{_HYPHENS}](?=[^\W_])|{_GAP}){_TOKEN}", re.VERBOSE)
_LEADING_GAP = re.compile(rf"[{_HYPHENS}](?=.)|{_GAP}")
_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_TNM = re.compile(
    r"(?i:[ycrpam]{0,3}(?:[TNM](?:[0-4xoilq]|is|a)[a-d]?\d?(?:mic?)?p?)+(?:(?<=[\do])[LVR][012xo])*)|[ycrpP]{0,2}[TNM]"
)
_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_ROMAN = re.compile(f"(X{{0,3}})({'|'.join(_UNITS)})")
_ADJECTIVE = re.compile(r".{2}(?:al|ar|ary|ic|ous|oid|ive|ed|ile|form|ant|ent|like|ory|ish)$")
_DIGITS = str.maketrans("ol,", "01.", " ")
_CACHE_LIMIT = 200_000


class Word(NamedTuple):
    gap: str
    length: int  # without the gap
    entry: Entry
    key: str
    lower: str
    task: str


class Tokens(NamedTuple):
    """Parallel sequences, an element a token."""

    gaps: str
    lengths: Sequence[int]
    entries: list[Entry]
    keys: list[str]
    lowers: Sequence[str]
    tasks: str
    ends: list[int]


class Tokenizer(dict[str, Word]):
    """Splits texts, and remembers what each piece of text (a gap and its token) turned out to be."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.speller = Speller(lexicon.words, (key for key, entry in lexicon.entries.items() if entry.tag == T.MARKER))
        self._tokens: dict[str, tuple[int, Entry, str, str, str]] = {}

    def split(self, text: str) -> Tokens:
        # The last token is the tokenizer's own, so that the last piece, like every other, ends in one.
        pieces = _PIECE.findall(_NOISE.sub(_blank, only_ticked(text)) + " ;")
        words = list(map(self.__getitem__, pieces))
        if _JOINED in (tasks := "".join(map(itemgetter(-1), words))):
            pieces, words = self._parted(pieces, words, tasks)
        fields: list[Any] = reduce(iadd, words, [])  # laid end to end, each field is a slice
        gaps, lengths, entries, keys, lowers, kinds = (
            fields[field :: len(Word._fields)] for field in range(len(Word._fields))
        )
        ends = list(accumulate(map(len, pieces)))
        return Tokens("".join(gaps), lengths, entries, keys, lowers, "".join(kinds), ends)

    def _parted(self, pieces: list[str], words: list[Word], tasks: str) -> tuple[list[str], list[Word]]:
        """With each pair of words that have run together made two pieces."""
        new_pieces: list[str] = []
        new_words: list[Word] = []
        done = 0
        while (at := tasks.find(_JOINED, done)) >= 0:
            second = self.speller.split(words[at].lower)
            parts = pieces[at][:-second], pieces[at][-second:]
            new_pieces += *pieces[done:at], *parts
            new_words += *words[done:at], *map(self.__getitem__, parts)
            done = at + 1
        return new_pieces + pieces[done:], new_words + words[done:]

    def __missing__(self, piece: str) -> Word:
        if len(self) > _CACHE_LIMIT:
            self.clear()
            self._tokens.clear()
        leading = _LEADING_GAP.match(piece)
        gap, token = piece[: (cut := leading.end() if leading else 0)], piece[cut:]
        if token not in self._tokens:
            self._tokens[token] = self._look_up(token)
        word = self[piece] = Word(SPACE if gap == " " else _classify(gap, token), *self._tokens[token])
        return word

    def _look_up(self, token: str) -> tuple[int, Entry, str, str, str]:
        lexicon, lower = self.lexicon, token.lower()
        if token[0].isdecimal() or "." in token[:2] and token[1:]:
            key = unicodedata.normalize("NFKC", lower).translate(_DIGITS)
            return len(token), Entry(T.NUMBER, key, (key,)), key, lower, ALONE
        key = word_key(token) if token.isalpha() else spelling_key(token) or unicodedata.normalize("NFKC", token)
        entry = lexicon.acronyms.get(key) if token.removesuffix("s").isupper() else None
        entry = entry or lexicon.entries.get(key)
        if entry and entry.words[1:] and len(key) < 7 and token.isalpha() and entry.tag != T.MARKER:
            entry = None  # "ball" is not B-ALL
        task = ALONE
        if not entry and key not in self.speller.words and key not in lexicon.entries and token[0].isalpha():
            if (
                not _TNM.fullmatch(token)
                and (mended := self.speller.mend(key, lower))
                and not _is_acronym(lexicon, mended)
            ):
                key, entry = mended, lexicon.entries.get(mended)
            elif token.isalpha() and self.speller.is_fragment(key):
                task = FRAGMENT
            elif token.isascii() and self.speller.split(lower):
                task = _JOINED
        entry = entry or _by_shape(token, key)
        if entry.tag in T.SLASH + T.DASH + T.OPEN + T.CLOSE:  # a spelling may run through these
            key = ""
        return len(token), entry, key, lower, task


def _is_acronym(lexicon: Lexicon, key: str) -> bool:
    """Noise comes near a short name too easily, unless it is a marker's."""
    entry = lexicon.entries.get(key)
    return entry is not None and entry.tag == T.DIAGNOSIS and len(key) < 6


def _blank(noise: re.Match[str]) -> str:
    return _STOP if noise[0] == "." else BLANK * len(noise[0])


def _classify(gap: str, token: str) -> str:
    if not gap:
        return GLUED
    if gap in _HYPHENS:
        return HYPHEN
    if "..." in gap and "\n" not in gap and not gap.endswith(" "):
        return WIDE  # leader dots
    lines, stop = len(_LINE_BREAK.findall(gap)), "." in gap or _STOP in gap
    if not lines and not stop:
        return WIDE if "|" in gap or "\t" in gap or "   " in gap else SPACE
    if token.isalpha() and token.islower() and not (stop and lines):
        return FALSE_STOP if stop else WRAP
    if lines + stop > 1 or "|" in gap:
        return PARAGRAPH
    if token.isalpha() and token.istitle():
        return TITLE_STOP if stop else TITLE_LINE
    return STOP if stop else LINE


def _by_shape(token: str, key: str) -> Entry:
    """What a token that no list has looks like."""
    tag, value = T.WORD, ""
    if not token[0].isalpha():
        tag = T.SYMBOL
    elif _TNM.fullmatch(token) and not token.islower():
        tag = T.TNM if len(token) > 1 else T.LETTER
    elif roman := _ROMAN.fullmatch(token.upper()):
        tag, value = T.ROMAN, str(10 * len(roman[1]) + _UNITS.index(roman[2]))
    elif len(token) == 1:
        tag = T.LETTER
    elif any(map(str.isdigit, token)):
        tag = T.CODE
    elif key.endswith("ly"):
        tag = T.ADVERB
    elif _ADJECTIVE.search(token.lower()):
        tag = T.QUALIFIER
    return Entry(tag, value, (key,))
