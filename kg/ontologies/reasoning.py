"""Asking HermiT whether an ontology is consistent. This alone needs Java."""

import io
import shutil
from collections.abc import Iterable
from typing import NamedTuple

import owlready2
from pyoxigraph import RdfFormat, Triple, serialize

from kg.errors import OntologyError
from kg.graph.names import OWL, RDF


class Verdict(NamedTuple):
    consistent: bool
    unsatisfiable: list[str]  # the IRIs of classes that can have no member

    def __bool__(self) -> bool:
        return self.consistent and not self.unsatisfiable

    def __str__(self) -> str:
        if not self.consistent:
            return "inconsistent: the statements contradict each other"
        if self.unsatisfiable:
            return f"consistent, but these classes can have no member: {', '.join(self.unsatisfiable)}"
        return "consistent, and every class can have members"


def reason(triples: Iterable[Triple]) -> Verdict:
    if not shutil.which(owlready2.JAVA_EXE):
        raise OntologyError("HermiT needs Java on the PATH; on Debian: apt-get install default-jre-headless")
    # owlready2 would fetch what a file imports, and takes the triples for one ontology.
    kept = (each for each in triples if each.predicate.value != f"{OWL}imports" and not _names_ontology(each))
    world = owlready2.World()
    try:
        ontology = world.get_ontology("urn:pathkg:checked#")
        ontology.load(fileobj=io.BytesIO(serialize(kept, format=RdfFormat.N_TRIPLES) or b""), format="ntriples")
        owlready2.sync_reasoner_hermit(world, debug=0, ignore_unsupported_datatypes=True)
        empty = world.sparql("SELECT (STR(?c) AS ?iri) { ?c owl:equivalentClass owl:Nothing }")
        return Verdict(True, sorted(iri for (iri,) in empty))
    except owlready2.OwlReadyInconsistentOntologyError:
        return Verdict(False, [])
    except (owlready2.OwlReadyJavaError, owlready2.OwlReadyOntologyParsingError) as error:
        raise OntologyError(f"HermiT could not check it: {' '.join(str(error).split())[:400]}") from None
    finally:
        world.close()


def _names_ontology(triple: Triple) -> bool:
    return triple.predicate.value == f"{RDF}type" and str(triple.object) == f"<{OWL}Ontology>"
