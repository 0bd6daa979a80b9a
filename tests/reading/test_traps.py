"""Short inputs, each for one kind of fault. They are model-written and model-labelled."""

import json
from pathlib import Path

import pytest

from kg import extract

TRAPS = [json.loads(line) for line in (Path(__file__).parent / "data/traps.jsonl").read_text("utf-8").splitlines()]
KINDS = {"diagnosis": "observation", "feature": "observation"} | {
    kind: kind for kind in ("marker", "size", "nodes", "margin", "stage", "grade")
}


def overlap(one, other):
    return one["start"] < other["end"] and other["start"] < one["end"]


def is_found(label, finding):
    if (KINDS[finding["kind"]], finding["assertion"]) != (label["kind"], label["assertion"]):
        return False
    if "subject" in label and not (finding["subject"] and overlap(label["subject"], finding["subject"])):
        return False
    value = f"{finding['value']:g}" if isinstance(finding["value"], float) else finding["value"]
    same_value = label.get("value") in (None, value) and label.get("measures") in (None, finding.get("measures"))
    return same_value and overlap(label, finding)


def is_allowed(finding, label):
    """An optional fact, the cells of a labelled one, or the tumor inside a node count."""
    if "subject" in label and overlap(label["subject"], finding):
        return finding["assertion"] == "present"
    if label.get("optional") and overlap(label, finding):
        return KINDS[finding["kind"]] != label["kind"] or finding["assertion"] == label["assertion"]
    clear = label.get("value", "").startswith("0/")
    return label["kind"] == "nodes" and overlap(label, finding) and clear == (finding["assertion"] == "absent")


@pytest.mark.parametrize("trap", TRAPS, ids=[trap["text"][:50] for trap in TRAPS])
def test_every_fact_and_no_other(trap):
    left = [f for f in extract(trap["text"])["findings"] if f["kind"] in KINDS and f["assertion"] != "unstated"]
    for label in (label for label in trap["facts"] if not label.get("optional")):
        found = [finding for finding in left if is_found(label, finding)]
        assert found, f"missed {trap['text'][label['start'] : label['end']]!r}"
        left.remove(found[0])
    assert [f["text"] for f in left if not any(is_allowed(f, label) for label in trap["facts"])] == []
