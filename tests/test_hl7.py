import base64
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from messages import ADDENDUM, oru, pdf, read

from kg.archive.versions import standing_report
from kg.model import Report
from kg.readers import Failure, upload

PRELIMINARY = oru("Suspicious for lymphoma.", status="P", issued="202403021200")
FINAL = oru("Follicular lymphoma.")
ADDED = oru((ADDENDUM, "The neoplastic cells are positive for CD10."), status="C", issued="202403071200")
CORRECTED = oru("Mantle cell lymphoma.", status="C", issued="202403091200")
WITHDRAWN = oru(status="X", issued="202403101200")


def standing(*messages):
    return standing_report([report for message in messages for report in read("a.hl7", message)])


def test_a_message_gives_sections_and_who_and_when():
    message = oru(("22636-5^Hx^LN", "Mass."), "A. Node:", "Follicular lymphoma.", ("^Tumor size^L", "2 cm"))
    text = "CLINICAL HISTORY:\nMass.\n\nFINAL DIAGNOSIS:\nA. Node:\nFollicular lymphoma.\nTumor size: 2 cm"
    details = ("004417", "2024-03-01", "female", 59, "771", "final", "2024-03-05T12:00:00", "11529-5")
    assert read("a.hl7", message) == [Report("S1", text, *details)]


@pytest.mark.parametrize(
    ("sent", "text"),
    [
        (r"a\.br\b~c\X0D\\X0A\d\X0D0A\e\.sp 2\f", "a\nb\nc\nd\ne\nf"),
        (r"H\T\E \F\ 10\S\3 \R\5 \E\T\E\ \H\bold\N\.", "H&E | 10^3 ~5 \\T\\ bold."),
        (r"5 \XC2\\XB5\m, 5 \XB5\m", "5 µm, 5 µm"),
        (r"H&E 10^3 and\or no necrosis", r"H&E 10^3 and\or no necrosis"),
        ("wrapped\rCD3 line", "wrapped\nCD3 line"),
    ],
)
def test_escapes(sent, text):
    assert read("a.hl7", oru(sent))[0].text == f"FINAL DIAGNOSIS:\n{text}"


@pytest.mark.parametrize(
    "change",
    [
        lambda sent: sent.replace("\r", "\r\n").encode("utf-16"),
        lambda sent: sent.replace("\r", "\n\n").encode("cp1252"),
        lambda sent: "\x0b" + sent.replace("\rMSH", "\r\x1c\r\x0bMSH") + "\x1c\r",
        lambda sent: f"FHS|^~\\&\rBHS|^~\\&\r{sent}BTS|2\rFTS|1\r",
        lambda sent: sent.translate(str.maketrans("|^", "#@")),
        lambda sent: sent.replace("\rOBX", " OBX"),
    ],
)
def test_a_batch_in_any_wrapping_and_under_any_name(change):
    sent = oru("5 µm", "Benign.") + oru("No necrosis.", id="S2")
    assert [report.id for report in read("a.hl7", sent)] == ["S1", "S2"]
    assert read("a.dat", change(sent)) == read("a.hl7", sent)


def test_an_attached_pdf_is_the_text():
    data = base64.b64encode(pdf("No necrosis.")).decode()
    [report] = read("a.hl7", oru(("PDF^Report^L", f"^AP^PDF^Base64^{data}")).replace("|TX|", "|ED|"))
    assert report.text == "No necrosis."


def test_a_deleted_observation_is_left_out():
    assert read("a.hl7", oru("Wrong.", "Right.").replace("Wrong.||||||F", "Wrong.||||||D"))[0].text.endswith(
        ":\nRight."
    )


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        (FINAL.replace("ORU^R01", "ADT^A01"), "ADT, not a result"),
        (oru("x", id=""), "no accession number"),
        (oru(), "no result text"),
        (oru("a", "No evidence of")[:-12], "cut off"),
        (f"BHS|^~\\&\r{FINAL}BTS|2", "counts 2 messages, but it holds 1"),
        (f"BHS|^~\\&\r{FINAL}", "no trailer"),
        ("No necrosis.", "no MSH"),
        (FINAL + oru("x", patient="5"), "another patient has the same id"),
        (FINAL + oru("x"), "different final report"),
        pytest.param(oru("^" * 600_000), "values", id="many"),
    ],
)
def test_refusals(sent, cause):
    [failure] = [each for each in read("a.hl7", sent, distinct=True) if isinstance(each, Failure)]
    assert cause in failure.cause


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, len(FINAL)), st.integers(0, 20), st.text("|^~\\&\rX.0MSHOB", max_size=6))
def test_a_damaged_message_is_a_report_or_a_clear_error(at, lost, put):
    found = read("a.hl7", FINAL[:at] + put + FINAL[at + lost :])
    assert found
    assert not [each for each in found if "fault in PathKG" in str(each)]


@pytest.mark.parametrize("order", list(permutations([PRELIMINARY, FINAL, ADDED, CORRECTED])), ids=range(24))
def test_the_order_of_arrival_does_not_matter(order):
    text = "FINAL DIAGNOSIS:\nMantle cell lymphoma.\n\nADDENDUM:\nThe neoplastic cells are positive for CD10."
    assert standing(*order).text == text


@pytest.mark.parametrize(
    ("messages", "lines"),
    [
        ([FINAL, oru("Late.", status="P", issued="202501010000")], ["Follicular lymphoma."]),
        ([FINAL, oru("CD5 positive.", study="22049-1^Flow^LN")], ["Follicular lymphoma.", "CD5 positive."]),
        ([FINAL, oru((ADDENDUM, "One.")), oru((ADDENDUM, "One."), (ADDENDUM, "Two."))],
         ["Follicular lymphoma.", "One.", "Two."]),
        ([FINAL, oru(("TXT", "Case #: S1~~ADDENDUM~One."))],
         ["Follicular lymphoma.", "Case #: S1", "ADDENDUM", "One."]),
        ([FINAL, oru(("TXT", "Benign.~ADDENDUM~One."), status="C")], ["Benign.", "ADDENDUM", "One."]),
        ([FINAL, oru((ADDENDUM, "One."), status="P"), oru((ADDENDUM, "Two."))], ["Follicular lymphoma.", "Two."]),
        ([FINAL, ADDED, oru("New.", (ADDENDUM, "Own."), status="C", issued="202501010000")], ["New.", "Own."]),
        ([FINAL, oru(("TXT", "ADDENDUM: One."))], ["Follicular lymphoma.", "ADDENDUM: One."]),
        ([FINAL, oru((ADDENDUM, "Someone else's."), patient="5")], ["Follicular lymphoma."]),
        ([WITHDRAWN, oru("Again.", issued="202501010000")], ["Again."]),
    ],
)  # fmt: skip
def test_what_stands(messages, lines):
    assert [line for line in standing(*messages).text.splitlines() if line and not line.endswith(":")] == lines


def test_versions_in_a_workspace(workspace):
    def send(*messages):
        summary = workspace.ingest([upload("a.hl7", "".join(messages).encode())])
        assert not summary.failures
        return [outcome.change for outcome in summary.outcomes]

    def results(edge):
        rows = workspace.query(f'SELECT ?x {{ ?r dpo:id "S1" ; dpo:mainTumor/dpo:{edge}/rdfs:label ?x }}')
        return {str(row.x) for row in rows}

    assert send(FINAL, ADDED, PRELIMINARY) == ["added", "updated", "outdated"]
    assert (results("diagnosis"), "CD10" in results("positive")) == ({"follicular lymphoma"}, True)
    assert send(CORRECTED) == ["updated"]
    assert send(FINAL, ADDED, PRELIMINARY, CORRECTED) == ["unchanged"] * 4
    assert results("diagnosis") == {"mantle cell lymphoma"}
    assert [each["status"] for each in workspace.report("S1")["earlier"]] == ["final", "final", "preliminary"]
    assert (workspace.status().stale, workspace.check()) == (0, [])
    assert send(WITHDRAWN) == ["withdrawn"]
    assert (workspace.report("S1"), results("diagnosis"), workspace.check()) == (None, set(), [])
    assert workspace.erase(patient="004417").versions == 5


def test_an_addendum_to_a_plain_report_outlives_sending_both_again(workspace):
    for _ in range(2):
        workspace.add({"id": "S1", "text": "Follicular lymphoma."})
        workspace.ingest([upload("a.hl7", ADDED.encode())])
    report = workspace.report("S1")
    assert (report["version"], report["text"][:31]) == (2, "Follicular lymphoma.\n\nADDENDUM:")


def test_who_and_when_enter_the_graph_and_people_stay_opaque(workspace):
    workspace.ingest([upload("a.hl7", (FINAL + oru("Benign.", id="S2")).encode())])
    [row] = workspace.query(
        "SELECT DISTINCT ?patient ?signer ?date ?sex ?age ?status { ?r dpo:patient ?patient ; dpo:signedBy ?signer ;"
        " dpo:date ?date ; dpo:sex ?sex ; dpo:age ?age ; dpo:reportStatus ?status }"
    )
    assert list(map(str, row[2:])) == ["2024-03-01", "female", "59", "final"]
    assert [len(str(node).rpartition(":")[2]) for node in row[:2]] == [32, 32]
