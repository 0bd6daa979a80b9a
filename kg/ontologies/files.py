"""From a file to its terms."""

import re
from pathlib import PurePath

from pyoxigraph import RdfFormat

from kg.errors import OntologyError
from kg.ontologies import SUFFIXES, SYNTAXES
from kg.ontologies.obo import read_obo
from kg.ontologies.rdf import read_rdf
from kg.ontologies.terms import Term

_TURTLE = re.compile(rb"(?im)^\W{0,3}(?:prefix\s+[\w-]*:\s*|base\s*)<")
_UNSUPPORTED = re.compile(rb"(?m)^\W{0,3}(?:Prefix|Ontology)[(:]")


def syntax_of(name: str, data: bytes) -> RdfFormat:
    """Protégé names a file .owl whatever its syntax."""
    if not (syntax := RdfFormat.from_media_type(SYNTAXES.get(PurePath(name).suffix.lower(), ""))):
        raise OntologyError(f"the name of an ontology's file ends in one of {', '.join(SUFFIXES)}")
    if syntax == RdfFormat.RDF_XML and not data[:100].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
        if _UNSUPPORTED.search(data[:10_000]):
            raise OntologyError("OWL's functional and Manchester syntaxes are not read; save it as RDF/XML or Turtle")
        return RdfFormat.TURTLE if _TURTLE.search(data[:10_000]) else syntax
    return syntax


def read_terms(name: str, data: bytes) -> dict[str, Term]:
    """By id, those that have an English label and are not obsolete."""
    try:
        found = read_obo(data) if name.lower().endswith(".obo") else read_rdf(data, syntax_of(name, data))
        terms: dict[str, Term] = {}
        for term in found:
            if term.label and not term.id:
                raise OntologyError(f"the term “{term.label}” has no id")
            if (first := terms.setdefault(term.id, term)) is not term:  # OBO may spread a term over several stanzas
                first.label, first.obsolete = first.label or term.label, first.obsolete or term.obsolete
                for part in ("synonyms", "codes", "parents", "wholes"):
                    getattr(first, part).extend(getattr(term, part))
        if not (terms := {key: term for key, term in terms.items() if key and term.label and not term.obsolete}):
            raise OntologyError("it has no OBO term, OWL class or SKOS concept with an English label")
    except OntologyError as error:
        raise OntologyError(f"{name}: {error}") from None
    return terms
