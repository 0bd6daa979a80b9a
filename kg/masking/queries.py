"""What a log may keep of a query. People type anything into one, so a word stays only if it is known to be harmless."""

import re
from collections.abc import Callable
from functools import cache
from urllib.parse import unquote

from kg.knowledge.tables import shipped_tables
from kg.masking import MASK

LONGEST = 4000

_SYNTAX = re.compile(
    """a|all|and|as|asc|ask|base|bind|by|construct|desc|describe|distinct|exists|false|filter|from|graph|group|having
    |in|limit|minus|named|not|offset|optional|or|order|prefix|reduced|select|separator|true|undef|union|values|where
    |age|year|date|sex|female|male|between|before|after|since|patient|report|cohort|saved|included|excluded|unreviewed
    |per|tumor_size_mm|grade_group|laterality|histology|behavior|origin|specimen|tested|triple|tnbc|[dp]mmr|mss
    |present|absent|equivocal|pos|neg|expressed|amplified|deleted|methylated|translocated|intact|lost|pn|pm
    |y?r?p?(?:[TNM][0-4][a-d]?){2,3}""",
    re.VERBOSE | re.IGNORECASE,
)
_WORD = r"[^\W_]+(?:[-./_][^\W_]+)*"
_PIECE = re.compile(
    rf"""(?<=urn:pathkg:report:) (?P<iri>[^\s<>\#"']+)
      | (?P<quote>["']) (?P<string> (?:(?!(?P=quote))[^\\\n]|\\.)* ) (?P=quote)
      | (?P<comment> (?<!\S)\#.* )
      | urn:pathkg:(?:report:|dp[ov]\#?[\w-]*) | http://www\.w3\.org/[\w/.-]*\#?\w*
      | \b(?:dp[ov]|rdfs?|skos|xsd|owl):[\w-]* | [?$]\w+ | \b[A-Za-z_]+(?=\()
      | (?P<word> {_WORD} | [⟦⟧] )""",
    re.VERBOSE,
)
_QUANTITY = re.compile(r"[a-z]{0,3}\d{0,2}(?:\.\d+)?[a-z]{0,2}|\d{3,4}|(?:19|20)\d\d(?:-\d\d){1,2}|\d+(?:\.\.|-)\d+")


def scrub_query(query: str, reference: Callable[[str], str], is_report: Callable[[str], bool]) -> str:
    """A report's id gives way to its `reference`, and any other word outside the vocabulary to the mask."""

    def word(written: str) -> str:
        if _SYNTAX.fullmatch(written):
            return written
        if len(written) > 3 and is_report(written):
            return reference(written)
        return written if _is_harmless(written.lower()) else MASK * 3

    def piece(found: re.Match[str]) -> str:
        if found["iri"]:
            return reference(unquote(found["iri"]))
        if string := found["string"]:
            inside = reference(string) if is_report(string) else _PIECE.sub(piece, string)
            return f"{found['quote']}{inside}{found['quote']}"
        return "" if found["comment"] else word(found["word"]) if found["word"] else found[0]

    whole = query.strip()[:LONGEST].encode(errors="replace").decode()
    return reference(whole) if is_report(whole) else _PIECE.sub(piece, whole).strip()


def _is_harmless(word: str) -> bool:
    if any(map(str.isdigit, word)) and _QUANTITY.fullmatch(word) and not re.fullmatch(r"\d{3}-\d{4}", word):
        return True
    parts = re.split("[-/_]", word)
    return all(part in _terms() or part.removesuffix("s") in _terms() for part in parts) and not word[0].isdigit()


@cache
def _terms() -> frozenset[str]:
    """Read straight from the tables, because a command must not wait for the whole pipeline just to be logged."""
    tables = (table for folder in ("terms", "cues") for table in shipped_tables(folder))
    return frozenset(
        word for table in tables for word in re.findall(r"[a-z]\w*|\b\d\d?\b", table.read_text("utf-8").lower())
    )
