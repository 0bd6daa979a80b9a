"""What training leaves in the archive: models, their predictions, and the features of each report."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from kg.archive.backlog import Backlog
from kg.archive.database import Database, as_json
from kg.archive.labels import NO_REPORT, Definition, LabelError

_PIECE = 1 << 24  # bytes


class Model(NamedTuple):
    version: int
    taught: int  # the label's count of changes when it was trained
    recipe: str  # the version of the features
    encoder: str | None  # its name, where one makes the predictions
    time: str
    weights: bytes | None  # of the linear model; None while there is too little to learn from


class Prediction(NamedTuple):
    report: str
    version: int  # of the report
    answer: str
    probability: float
    doubted: str | None = None  # what a model that hasn't seen the person's answer is sure of instead


class Predicted(NamedTuple):
    answer: str
    probability: float
    doubted: str | None
    earlier: str | None  # under the model before


class ModelStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._rows = database.rows

    def model(self, label: int) -> Model | None:
        select = "SELECT version, taught, recipe, encoder, time, weights FROM label_models WHERE label = ?"
        return next(map(Model._make, self._rows(select, label)), None)

    def save_linear(
        self, label: Definition, recipe: str, weights: bytes | None, found: Iterable[Prediction], *, announce: bool
    ) -> bool:
        """False, and nothing is saved, if the label has been taught since or a report was erased."""
        with self._database.transaction():
            if self._rows("SELECT taught FROM labels WHERE number = ?", label.number) != [(label.taught,)]:
                return False
            self._drop_encoder(label.number)
            version = self._next_version(label.number, announce, counts=weights is not None)
            insert = "REPLACE INTO label_models (label, version, taught, recipe, weights) VALUES (?, ?, ?, ?, ?)"
            self._rows(insert, label.number, version, label.taught, recipe, weights)
            self._replace_predictions(label.number, version, found)
            return True

    def save_encoder(
        self, label: int, name: str, files: Mapping[str, bytes], read: Mapping[str, int], found: Iterable[Prediction]
    ) -> None:
        """`read` has the reports that it was trained on, with their versions."""
        with self._database.transaction():
            there = "SELECT count(*) FROM json_each(?) CROSS JOIN versions ON versions.id = key AND version = value"
            if self._rows(there, as_json(read))[0][0] < len(read) or not self.model(label):
                raise LabelError("the label or a report was removed during the training; run it again")
            self._drop_encoder(label)
            self._rows("INSERT INTO label_encoded SELECT ?, key FROM json_each(?)", label, as_json(read))
            for file, data in files.items():
                for at in range(0, len(data), _PIECE):
                    self._rows(
                        "INSERT INTO label_encoders VALUES (?, ?, ?, ?)", label, file, at, data[at : at + _PIECE]
                    )
            version = self._next_version(label, True)
            update = "UPDATE label_models SET version = ?, encoder = ?, time = strftime('%Y-%m-%dT%H:%M:%SZ')"
            self._rows(f"{update} WHERE label = ?", version, name, label)
            self._replace_predictions(label, version, found)

    def encoder_files(self, label: int) -> dict[str, bytes]:
        pieces: dict[str, list[bytes]] = {}
        for file, data in self._rows("SELECT file, bytes FROM label_encoders WHERE label = ? ORDER BY 1, piece", label):
            pieces.setdefault(file, []).append(data)
        return {file: b"".join(parts) for file, parts in pieces.items()}

    def add_predictions(self, label: int, version: int, found: Iterable[Prediction]) -> None:
        """For reports that came after the model, unless it has been replaced meanwhile."""
        with self._database.transaction():
            if self._rows("SELECT 1 FROM label_models WHERE label = ? AND version = ?", label, version):
                self._predict(label, version, found)

    def predictions(self, label: int) -> dict[str, Predicted]:
        select = "SELECT report, answer, probability, doubted, earlier FROM label_predictions WHERE label = ?"
        return {row[0]: Predicted(*row[1:]) for row in self._rows(select, label)}

    def unpredicted(self, label: int) -> list[str]:
        known = "SELECT 1 FROM label_predictions WHERE label = ? AND report = id"
        return [row[0] for row in self._rows(f"SELECT id FROM reports WHERE NOT EXISTS ({known})", label)]

    def features_listed(self, recipe: str) -> list[tuple[str, int, int | None]]:
        """Each report with its version, and the number of its features if they are kept. No number is used twice."""
        kept = "LEFT JOIN label_features ON report = id AND recipe = ?"
        return self._rows(f"SELECT id, version, number FROM reports {kept} ORDER BY id", recipe)

    def features(self, numbers: list[int]) -> Iterator[tuple[int, bytes]]:
        select = "SELECT number, features FROM json_each(?) CROSS JOIN label_features ON number = value"
        yield from self._rows(select, as_json(numbers))

    def features_of(self, recipe: str, ids: Sequence[str]) -> list[tuple[str, int, bytes]]:
        kept = "json_each(?) CROSS JOIN label_features ON report = value CROSS JOIN reports ON reports.id = report"
        return self._rows(f"SELECT report, version, features FROM {kept} WHERE recipe = ?", as_json(ids), recipe)

    def keep_features(self, recipe: str, made: Iterable[tuple[str, int, bytes]]) -> None:
        """Each with the report's id and the version that they are of."""
        insert = "REPLACE INTO label_features SELECT NULL, id, ?, ? FROM reports WHERE id = ? AND version = ?"
        with self._database.transaction():
            for report_id, version, features in made:
                self._rows(insert, recipe, features, report_id, version)

    def _next_version(self, label: int, announce: bool, *, counts: bool = True) -> int:
        if announce:
            Backlog(self._database).queue(NO_REPORT)
        update = "UPDATE labels SET version = version + ?, revision = revision + 1 WHERE number = ? RETURNING version"
        return int(self._rows(update, counts, label)[0][0])

    def _drop_encoder(self, label: int) -> None:
        self._rows("DELETE FROM label_encoded WHERE label = ?", label)  # a trigger does the rest

    def _replace_predictions(self, label: int, version: int, found: Iterable[Prediction]) -> None:
        if found := list(found):
            self._predict(label, version, found)
        self._rows("DELETE FROM label_predictions WHERE label = ? AND (model != ? OR ?)", label, version, not found)

    def _predict(self, label: int, version: int, found: Iterable[Prediction]) -> None:
        report, read, *columns = (f"json_extract(value, '$[{at}]')" for at in range(5))
        self._rows(
            f"""INSERT INTO label_predictions (label, model, report, answer, probability, doubted)
            SELECT ?, ?, reports.id, {", ".join(columns)}
            FROM json_each(?) CROSS JOIN reports ON reports.id = {report} WHERE version = {read}
            ON CONFLICT DO UPDATE SET earlier = answer, answer = excluded.answer, probability = excluded.probability,
                model = excluded.model, doubted = excluded.doubted""",
            *(label, version, as_json(list(found))),
        )
