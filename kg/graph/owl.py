"""The ontology as one RDF/XML file, for tools that read no Turtle: `python -m kg.graph.owl > dpo.owl`."""

import sys

from pyoxigraph import CanonicalizationAlgorithm, Dataset, RdfFormat, serialize

from kg.graph.names import OWL, PREFIXES
from kg.graph.schema import ontology_triples


def merged_ontology() -> bytes:
    """The same bytes for the same ontology, so that a test can tell whether the shipped file is current."""
    merged = Dataset(ontology_triples())
    merged.canonicalize(CanonicalizationAlgorithm.RDFC_1_0)
    # The type comes first, and so names each element.
    quads = sorted(merged, key=lambda quad: (str(quad.subject), not quad.predicate.value.endswith("#type"), str(quad)))
    prefixes = PREFIXES | {"owl": OWL}
    return (serialize(quads, format=RdfFormat.RDF_XML, prefixes=prefixes) or b"") + b"\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(merged_ontology())
