"""Other ontologies in, and ours out. Nothing here follows a link: only the given bytes are read."""

SYNTAXES = {
    **dict.fromkeys((".owl", ".owx", ".rdf", ".xml", ".skos"), "application/rdf+xml"),
    ".ttl": "text/turtle",
    ".nt": "application/n-triples",
    ".nq": "application/n-quads",
    ".trig": "application/trig",
    **dict.fromkeys((".jsonld", ".json"), "application/ld+json"),
}
SUFFIXES = (".obo", *SYNTAXES)
