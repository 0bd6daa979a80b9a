"""An entity recogniser that learns from marked sentences. Its modules need NumPy and SciPy; this one doesn't."""

KINDS = ("diagnosis", "feature", "cell", "marker", "site", "procedure", "method")  # the vocabulary's
NAMES = ("person", "organization", "location")  # these are masked
CATEGORIES = (*KINDS, "immunophenotype", *NAMES)
