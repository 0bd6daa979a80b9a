"""The RDF side: cases as quads, the store that holds them, and queries over it."""
