"""The OBO flat file format."""

import re
from collections.abc import Iterator

from kg.decoding import decode
from kg.errors import OntologyError
from kg.ontologies.terms import Term, term_id

_VALUE = re.compile(r"(?:\\.|[^\\!{]|(?<=\S)[!{])*")  # up to its qualifiers or its comment
_SYNONYM = re.compile(r'"((?:\\.|[^\\"])*)"\s*(\w*)')
_PART_OF = ("part_of", "BFO:0000050")


def read_obo(data: bytes) -> Iterator[Term]:
    term = None
    for number, line in enumerate(map(str.strip, decode(data)[0].removeprefix("\ufeff").splitlines()), 1):
        if line.startswith("["):
            yield from [term] if term else ()
            term = Term("") if line.lower().startswith("[term]") else None
        elif term and line and line[0] != "!":
            tag, colon, value = line.partition(":")
            if not colon or not _read(term, tag.strip().lower(), value.strip()):
                raise OntologyError(f"line {number} is not a tag and its value, as OBO writes them")
    yield from [term] if term else ()


def _read(term: Term, tag: str, written: str) -> bool:
    if tag in ("synonym", "exact_synonym"):
        if (found := _SYNONYM.match(written)) and (tag != "synonym" or found[2].upper() == "EXACT"):
            term.synonyms.append(_unescaped(found[1]))
        return found is not None
    value = _unescaped(found[0] if (found := _VALUE.match(written)) else "").strip()
    first, second, *_ = *map(term_id, value.split()), "", ""
    match tag:
        case "id":
            term.id = first
        case "name":
            term.label = value
        case "xref":
            term.codes.append(first)
        case "is_a":
            term.parents.append(first)
        case "relationship" if first in _PART_OF:
            term.wholes.append(second)
        case "is_obsolete":
            term.obsolete = first.lower() == "true"
    return True


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "ntW" else escape[1], text)
