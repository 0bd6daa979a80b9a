"""The ontology, vocabulary and queries, which live at the top of the repository, are installed below here."""
