"""List the codes in the shipped vocabulary that the public terminologies lack.

    python benchmarks/check_codes.py TERMINOLOGIES

Exits with 0 when every code is known, 1 when any is not, and 2 when a file cannot be read.
"""

import argparse
import csv
import re
import sys
from collections.abc import Iterator
from pathlib import Path

TERMS = Path(__file__).resolve().parents[1] / "vocab" / "terms"

# (file, column, the prefix that turns a cell into a vocabulary code)
TABLES = [
    ("icdo3_morphology_ncit.tsv", "icdo", "ICDO:"),
    ("icdo3_morphology_ncit.tsv", "ncit", "NCIT:"),
    ("icdo3_topography_ncit.tsv", "icdo", "ICDO:"),
    ("icdo3_topography_ncit.tsv", "ncit", "NCIT:"),
    ("ncit_neoplasm_core.tsv", "ncit", "NCIT:"),
    ("ncit_grade_stage_tnm.tsv", "ncit", "NCIT:"),
    ("ncit_uberon.tsv", "ncit", "NCIT:"),
    ("ncit_uberon.tsv", "uberon", ""),
    ("oncotree.tsv", "code", "ONCOTREE:"),
    ("oncotree.tsv", "ncit", "NCIT:"),
    ("hgnc_cd_molecules.tsv", "hgnc_id", ""),
    ("hgnc_protein_coding.tsv", "hgnc_id", ""),
]
ONTOLOGIES = ["cl-basic.obo", "uberon-efo-slim.obo", "DO_cancer_slim.obo"]
TERM_ID = re.compile(r"^id: ((?:CL|UBERON):\d+)", re.MULTILINE)
NCIT_XREF = re.compile(r"^xref: (?:NCI|NCIT):(C\d+)", re.MULTILINE | re.IGNORECASE)


def rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row of an unquoted TSV file with its line number."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        for row in reader:
            yield reader.line_num, row


def known_codes(folder: Path) -> set[str]:
    """Return every current code in the terminologies, written as the vocabulary writes it."""
    codes = {prefix + row[column] for name, column, prefix in TABLES for _, row in rows(folder / name) if row[column]}
    for name in ONTOLOGIES:
        for stanza in (folder / name).read_text(encoding="utf-8").split("\n\n"):
            if "\nis_obsolete: true" not in stanza:
                codes.update(TERM_ID.findall(stanza))
                codes.update(f"NCIT:{code}" for code in NCIT_XREF.findall(stanza))
    return codes


def used_codes(folder: Path) -> Iterator[tuple[str, str]]:
    """Yield each code in the vocabulary files with its file, line and concept."""
    for path in sorted(folder.glob("*.tsv")):
        for line, row in rows(path):
            for code in map(str.strip, row.get("codes", "").split("|")):
                if code:
                    yield code, f"{path.name}:{line}: {row['label']}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("terminologies", type=Path, help="folder of the ICD-O, NCIt, OncoTree, HGNC and OBO files")
    parser.add_argument("--terms", type=Path, default=TERMS, help="folder of vocabulary files (default: vocab/terms)")
    args = parser.parse_args()
    try:
        known = known_codes(args.terminologies)
        used = list(used_codes(args.terms))
    except (OSError, UnicodeDecodeError) as error:
        parser.error(str(error))
    except KeyError as error:
        parser.error(f"a file lacks the column {error}")
    if not used:
        parser.error(f"no codes found in {args.terms}")
    missing = [f"{place}: {code}" for code, place in used if code not in known]
    print(*missing, f"{len(used)} codes checked, {len(missing)} not in the terminologies", sep="\n")
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
