"""What curation works out from texts and knowledge. `kg.workspace` stores the outcome."""
