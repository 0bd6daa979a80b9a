"""Score the report fields against a table of right values, field by field.

    python benchmarks/fields.py REPORTS.jsonl FIELDS.csv [--held-out] [--errors]

Agreement is the share of the values given by both sides that are the same. Recall is the share of the table's values
that are given right. Unfounded is the share of the given values for which the table has none.
Histology is compared by three digits, and again by four; T, N and M without their subdivisions.
"""

import argparse
import csv
import json
from collections import Counter, defaultdict
from pathlib import Path

from kg.pipeline import Pipeline

HELD_OUT = slice(3, None, 4)  # the rows that no model is trained on
# Codes that registries and reports use for one tumor, and for one organ
SAME_HISTOLOGY = {"855": "814", "825": "814", "846": "844", "805": "826", "834": "826", "813": "812"}
SAME_SITE = {"C19": "C18", "C20": "C18", "C55": "C54"}


def gist(field: str, value: str) -> str | float:
    match field:
        case "histology":
            return SAME_HISTOLOGY.get(value[:3], value[:3])
        case "site":
            return SAME_SITE.get(value[:3], value[:3])
        case "pt" | "pn" | "pm":
            return value[:2].upper()
        case "nodes_examined" | "nodes_positive" | "tumor_size_mm":
            return float(value)
    return value.casefold()


def outcome(field: str, wanted: str, given: str) -> str | None:
    if wanted and given:
        return "right" if gist(field, wanted) == gist(field, given) else "wrong"
    return "missed" if wanted else "unfounded" if given else None


def line(name: str, n: Counter[str]) -> str:
    both = n["right"] + n["wrong"]
    shares = (n["right"], both), (n["right"], both + n["missed"]), (n["unfounded"], both + n["unfounded"])
    return f"{name:20}{both + n['missed']:>7}" + "".join(f"{part / max(1, whole):>11.3f}" for part, whole in shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reports", type=Path)
    parser.add_argument("fields", type=Path)
    parser.add_argument("--held-out", action="store_true", help="score only every fourth row")
    parser.add_argument("--errors", action="store_true", help="list every fault")
    args = parser.parse_args()
    with args.reports.open(encoding="utf-8") as lines:
        texts = {report["id"]: report["text"] for report in map(json.loads, lines)}
    rows = list(csv.DictReader(args.fields.read_text(encoding="utf-8-sig").splitlines()))
    pipeline = Pipeline()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    exact: Counter[str] = Counter()
    for row in rows[HELD_OUT] if args.held_out else rows:
        report = row.pop("id")
        found = {name: str(field.value) for name, field in pipeline.read(texts[report]).fields.items()}
        for field, wanted in row.items():
            if result := outcome(field, wanted, found.get(field, "")):
                counts[field][result] += 1
                if args.errors and result != "right":
                    print(report, field, result, f"wanted {wanted!r}, given {found.get(field, '')!r}")
        if result := outcome("code", row.get("histology", ""), found.get("histology", "")):
            exact[result] += 1
    print(f"{'field':20}{'values':>7}{'agreement':>11}{'recall':>11}{'unfounded':>11}")
    for field in rows[0]:
        if field in counts:
            print(line(field, counts[field]))
    print(line("all", sum(counts.values(), Counter())))
    print(line("histology, 4 digits", exact))


if __name__ == "__main__":
    main()
