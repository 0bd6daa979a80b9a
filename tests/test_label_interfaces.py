"""Labels from the command line and the API, and gold files as people save them."""

import csv
import json

import pytest
from labelled import EXAMPLE, GOLD, REST, scans, scans_folder  # noqa: F401
from test_erase import command
from test_http import client_for

from kg.readers import ReportError, upload
from service.spreadsheet import as_xlsx

TWO = {"SYN-CT-01": "yes", "SYN-CT-02": "no"}


def gold_of(workspace, name):
    return {row.id: row.label for row in workspace.labels.get(name).export() if row.source == "gold"}


@pytest.mark.parametrize(
    "data",
    [
        "\ufeffID;Label\r\nSYN-CT-01;yes\r\n;\r\nSYN-CT-02;no\r\nSYN-CT-03;\r\nSYN-CT-04;#N/A\r\n".encode(),
        "Accession #\tmine\nSYN-CT-01 \t yes\nSYN-CT-02\tno\n".encode("utf-16"),
        b'Review, M\xe4rz\n\nlabel,note,id\nyes,"a, b",="SYN-CT-01"\nlabel,note,id\nno,,SYN-CT-02\nno,,SYN-CT-02\n',
        b"id,label,probability,source\nSYN-CT-01,yes,1,gold\nSYN-CT-02,no,1,gold\nSYN-CT-03,no,0.7,silver\n",
        as_xlsx({"notes": [["nothing"]], "answers": [["report id", "answer"], *TWO.items()]}),
    ],
    ids=["excel", "unicode text", "untidy", "an export", "xlsx"],
)
def test_a_gold_file_as_people_save_it(scans, data):
    assert scans.labels.read_gold("q", upload("gold", data)).failures == []
    assert gold_of(scans, "q") == TWO


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"SYN-CT-01,yes\n", "header such as id,label"),
        (b"id,a,b\nSYN-CT-01,yes,no\n", "header such as id,label"),
        (b"id,label,label\nSYN-CT-01,yes,no\n", "label and label"),
        (b'id,label\nSYN-CT-01,"yes\nSYN-CT-02,no\n', "not closed"),
        (b"", "header"),
    ],
)
def test_an_unclear_gold_file_is_refused(scans, data, message):
    with pytest.raises(ReportError, match=message):
        scans.labels.read_gold("q", upload("gold.csv", data))


def test_train_and_export(scans, tmp_path):
    lines = [f"{key},{'+' if answer == 'progression' else '-'}" for key, answer in GOLD.items()]
    (gold := tmp_path / "gold.csv").write_text(
        "\n".join(["id,label", *lines, "nobody,+", "SYN-CT-50,+", "SYN-CT-50,-"])
    )
    done = command(scans, "label", "train", "worse", "--gold", str(gold))
    assert (done.exit_code, done.stdout) == (1, "")
    assert "row 42: no report has this id" in done.stderr
    assert "row 44: an earlier row gives this report another answer" in done.stderr
    gold.write_text(command(scans, "label", "export", "worse").stdout)
    found = list(csv.DictReader(gold.read_text().splitlines()))
    assert list(found[0]) == ["id", "label", "probability", "source"]
    assert [row["source"] for row in found] == ["gold"] * 40 + ["silver"] * 20
    assert sum((row["label"] == "'+") == (REST[row["id"]] == "progression") for row in found[40:]) >= 16
    assert command(scans, "label", "train", "again", "--gold", str(gold)).exit_code == 0
    assert gold_of(scans, "again") == gold_of(scans, "worse")


def test_gold_files_add_up_unless_they_replace(scans):
    scans.labels.read_gold("response", {"SYN-CT-60": "mixed", "SYN-CT-59": "STABLE"}).label.train()
    assert gold_of(scans, "response") == GOLD | {"SYN-CT-60": "mixed", "SYN-CT-59": "stable"}
    (label := scans.labels.read_gold("response", TWO, replace=True).label).train()
    assert (gold_of(scans, "response"), label.answers) == (TWO, ("no", "yes"))
    scans.labels.add("declared")
    assert scans.labels.read_gold("declared", TWO | {"SYN-CT-03": "yse"}).failures[0].cause.endswith("are yes, no")


def test_review_on_the_command_line(scans):
    def run(*arguments):
        done = command(scans, "label", *arguments)
        assert done.exit_code == 0, done.output
        return done.stdout

    run("add", "smaller", "--words", "yes=smaller,decreased")
    due = json.loads(run("next", "smaller", "--queue", "teach", "--json"))
    start, end, _ = due["sentences"][-1].values()
    run("mark", "smaller", due["id"], str(start), str(end), "no")
    assert f"{start} {end} marked no" in run("show", "smaller", due["id"])
    run("answer", "smaller", run("next", "smaller", "--queue", "sample").split()[0], "yes", "--sample")
    assert "Random sample of 1" in run("status", "smaller")
    run("retract", "smaller", due["id"])
    assert "no 0 gold" in run("list").splitlines()[1]
    run("delete", "smaller", "--yes")
    assert "no label has this name" in command(scans, "label", "export", "smaller").stderr


def test_compare_has_every_choice_and_keeps_patients_in_one_fold(scans):
    """Here the answer belongs to the patient and to nothing else, so only a leak between folds could learn it."""
    names = [
        f"{first}{second}" for first in ("zorb", "quim", "vax", "plen") for second in ("ul", "ik", "op", "ax", "em")
    ]
    gold = {f"{name}{copy}": "ab"[at % 3 == 0] for at, name in enumerate(names) for copy in range(2)}
    records = (json.dumps({"id": key, "patient": key[:-1], "text": f"Seen: {key[-2::-1]}x."}) for key in gold)
    scans.ingest([upload("more.jsonl", "\n".join(records).encode())])
    scans.labels.read_gold("leak", gold)
    found = list(csv.DictReader(command(scans, "label", "compare", "leak").stdout.splitlines()))
    assert len(found) == 3 * 2 * 3 * 2 + 1
    assert {row["model"] for row in found} == {"PathKG", "SVM", "logistic regression", "naive Bayes"}
    assert max(float(row["accuracy"]) for row in found) <= 0.75


def test_the_api_from_a_new_label_to_its_manifest(scans):
    scans.add({"id": "X1", "text": "Patient: Odalys Quillfeather\nIMPRESSION: Smaller nodes."})
    curator, reader, at = client_for(scans, "curator"), client_for(scans, "reader"), "/api/labels/less now"
    made = curator.post("/api/labels", json={"name": "less now", "seeds": [{"answer": "yes", "words": ["smaller"]}]})
    assert (made.status_code, made.location, made.json["model"]["version"]) == (201, "/api/labels/less%20now", 1)
    review = reader.get(f"{at}/review?id=X1").json
    assert review["predicted"] == "yes"
    assert "Quillfeather" not in review["text"]
    [span] = [each for each in review["highlights"] if each["answer"] == "yes"]
    assert review["text"][span["start"] : span["end"]] == "Smaller nodes"
    mark = {"id": "X1", "start": span["start"], "end": span["end"], "answer": "yes"}
    assert curator.post(f"{at}/marks", json=mark).json["gold"] == {"yes": 1, "no": 0}
    assert next(scans.privacy.audit.entries(action="mark span")).reports[0] == "X1"
    due = reader.get(f"{at}/review?queue=sample").json
    answered = curator.post(f"{at}/answers", json={"id": due["id"], "answer": "no", "sample": due["sample"]})
    assert answered.json["sample"]["reports"] == 1
    assert curator.delete(f"{at}/marks/1").json["marks"] == 0
    assert curator.put(f"{at}/seeds", json={"seeds": [{"answer": "yes", "criteria": "ascites"}]}).json["matched"]["yes"]
    assert reader.get(f"{at}/export").text.splitlines()[-1] == "X1,yes,1,gold"
    found = reader.post(f"{at}/manifest", data="id,image\nX1,a.png\nX2,b.png\n", content_type="text/csv")
    assert found.text.splitlines()[1].startswith("X1,a.png,")
    assert "unknown=1" in found.headers["PathKG-Left-Out"]
    trained = curator.post("/api/labels/new/train", data=(EXAMPLE / "gold.csv").read_bytes(), content_type="text/csv")
    assert trained.json["cross_validated"]["accuracy"]["of"] == 40
    assert curator.delete("/api/labels/response").status_code == 403
    assert curator.delete(at).status_code == 204


def test_a_curator_cant_search_for_a_name_by_seeding_with_it(scans):
    scans.add({"id": "X1", "text": "Patient: Odalys Quillfeather\nIMPRESSION: Smaller nodes."})
    seeds = [{"answer": "stable", "words": ["Quillfeather", "Nobodyson", "unchanged"]}]
    found = client_for(scans, "curator").put("/api/labels/response/seeds", json={"seeds": seeds}).json
    assert found["seeds"][0]["words"] == ["unchanged"]


def test_bad_requests_change_nothing(scans):
    curator, before = client_for(scans, "curator"), scans.labels.get("response").export()
    for path, body, status in (
        ("/none/answers", {"id": "SYN-CT-01", "answer": "stable"}, 404),
        ("/response/answers", {"id": "none", "answer": "stable"}, 404),
        ("/response/answers", {"id": "SYN-CT-01", "answer": "worse"}, 400),
        ("/response/answers", {"id": 1}, 400),
        ("/response/marks", {"id": "SYN-CT-01", "start": 5, "end": 10**18, "answer": "stable"}, 400),
        ("/response/marks", {"id": "SYN-CT-01", "start": 0, "end": 5, "answer": "stable", "version": 2}, 400),
        ("/response/train", {"encoder": "default"}, 403),
        ("/one/train", {"gold": {"SYN-CT-01": "yes"}}, 400),
        ("", {"name": "x", "answers": list(map(str, range(51)))}, 400),
    ):
        assert curator.post(f"/api/labels{path}", json=body).status_code == status, (path, body)
    assert [each.export() for each in scans.labels.all()] == [before]
