"""What a workspace holds, in the forms that other programs read. Each format loads its library on first use."""

# Each format with its usual extension.
FORMATS = {
    "csv": ".csv", "xlsx": ".xlsx", "parquet": ".parquet", "nquads": ".nq", "trig": ".trig", "jsonld": ".jsonld",
    "fhir": ".json", "fhir-ndjson": ".ndjson", "omop": ".zip",
}  # fmt: skip
TABLES = ("fields", "findings", "tumors", "reports", "note", "note_nlp", "note_key")
