"""The normal form in which spellings and report text are compared."""

import re
import unicodedata
from functools import lru_cache

_GREEK = str.maketrans({"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa", "λ": "lambda", "μ": "u"})
_PLURALS = {
    "ies": "y", "oses": "osis", "yses": "ysis", "stases": "stasis", "iases": "iasis", "testes": "testis",
    "sses": "ss", "xes": "x", "ches": "ch", "shes": "sh", "uses": "us", "omata": "oma", "ae": "a",
    "ss": "ss", "us": "us", "is": "is", "s": "", "i": "us", "um": "a",
}  # fmt: skip
# No Latin plurals, and one word with the next: "peri-prostatic"
COMBINING_FORMS = frozenset({"peri", "multi", "semi", "hemi", "mini", "pauci", "centri"})
_PLURAL = re.compile(f"(?:{'|'.join(_PLURALS)})$")
_AMERICAN = {"our": "or", "ae": "e", "oe": "e", "tre": "ter", "bre": "ber", "is": "iz", "grey": "gray", "leuc": "leuk"}
_BRITISH = re.compile(r"our(?<=.{6})|ae|oe(?<![^cf]oe)|[tb]re$(?<=.{5})|is(?=e$|ed|ing|ation)(?<=.{6})|grey|leuc")
_PIECE = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)?|[+,:;&%?]")
_POSSESSIVE = re.compile(r"['’]s\b")


@lru_cache(maxsize=1 << 16)
def word_key(word: str) -> str:
    """One word without its case, accents, plural and British spelling."""
    word = word.lower()
    if not word.isascii():
        plain = unicodedata.normalize("NFKD", word).translate(_GREEK)
        word = "".join(letter for letter in plain if not unicodedata.combining(letter))
    if len(word) < 4 or word in COMBINING_FORMS:
        return word
    if word[-1] in "seaim" and (ending := _PLURAL.search(word, max(0, len(word) - 6))):
        word = word[: ending.start()] + _PLURALS[ending[0]]
    return _BRITISH.sub(lambda part: _AMERICAN[part[0]], word)


def word_keys(spelling: str) -> list[str]:
    """The keys of a spelling's words and numbers. Hyphens, slashes and brackets only separate them."""
    return list(map(word_key, _PIECE.findall(_POSSESSIVE.sub("", spelling))))


def join_keys(left: str, right: str) -> str:
    """Keys run together, so that "CD 20" is "CD20"; two numbers stay apart, so that "CD3 4" is not "CD34"."""
    return f"{left}/{right}" if right[:1].isdigit() and left[-1:].isdigit() else left + right


def spelling_key(spelling: str) -> str:
    key = ""
    for word in word_keys(spelling):
        key = join_keys(key, word)
    return key


def term_name(label: str) -> str:
    """A concept's local name in the graph."""
    return re.sub(r"(?:[^\w-]|_)+", "_", label.replace("+", "_pos"))
