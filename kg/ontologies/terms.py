"""A term of an outside terminology, whatever its file's format."""

import re
from dataclasses import dataclass, field

MAX_FILE = 250_000_000  # bytes

_PREFIXES = {"NCI": "NCIT", "NCITHESAURUS": "NCIT", "THESAURUS": "NCIT", "ICD-O": "ICDO", "ICDO3": "ICDO"}
_NO_CODES = ("HTTP", "HTTPS", "URL", "URN", "WIKIPEDIA", "PMID", "DOI", "ISBN", "GOC", "ORCID")
_CODE = re.compile(r"([A-Za-z][A-Za-z0-9_.-]*):(\w[\w./-]*)")
_IRI = re.compile(r"http.*?(?:/obo/([A-Za-z]+)_(\w+)|[/#]([A-Za-z]+)[_:]([A-Z]?\d{4,})|/(Thesaurus)\.owl#(C\d+))")


@dataclass
class Term:
    id: str  # a code such as CL:0000236, or else an IRI
    label: str = ""
    synonyms: list[str] = field(default_factory=list)  # only those that mean exactly this
    codes: list[str] = field(default_factory=list)  # as the file has them
    parents: list[str] = field(default_factory=list)  # ids
    wholes: list[str] = field(default_factory=list)  # the ids of what it is a part of
    obsolete: bool = False


def term_id(iri: str) -> str:
    found = _IRI.fullmatch(iri)
    return (found and as_code(":".join(filter(None, found.groups())))) or iri


def as_code(reference: str) -> str | None:
    """With the vocabulary's prefix for its terminology. None for a link or a citation."""
    if not (found := _CODE.fullmatch(reference)) or (prefix := found[1].upper()) in _NO_CODES:
        return None
    return f"{_PREFIXES.get(prefix, prefix)}:{found[2]}"
