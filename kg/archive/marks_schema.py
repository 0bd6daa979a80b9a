"""The recogniser's tables."""

_TIME = "time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))"

MARKS_SCHEMA = (
    f"""CREATE TABLE marks (
        number INTEGER PRIMARY KEY AUTOINCREMENT, report TEXT NOT NULL, version INTEGER NOT NULL,
        start INTEGER NOT NULL, end INTEGER NOT NULL, entities BLOB NOT NULL, hidden BLOB NOT NULL,
        is_check INTEGER NOT NULL, who TEXT NOT NULL, {_TIME})""",
    "CREATE INDEX marks_by_report ON marks (report)",
    f"""CREATE TABLE trainings (
        number INTEGER PRIMARY KEY AUTOINCREMENT, {_TIME}, sentences INTEGER NOT NULL, words INTEGER NOT NULL,
        checks INTEGER NOT NULL, precision REAL, recall REAL, f1 REAL, baseline REAL)""",
    # The one model, and the reports that it has learned from.
    "CREATE TABLE recogniser (number INTEGER PRIMARY KEY, state TEXT NOT NULL, masks INTEGER, weights BLOB NOT NULL)",
    "CREATE TABLE recogniser_sources (report TEXT PRIMARY KEY)",
    """CREATE TABLE recognised (
        report TEXT NOT NULL, version INTEGER NOT NULL, model INTEGER NOT NULL, names BLOB NOT NULL,
        PRIMARY KEY (report, version))""",
    # A model is of no use without all of its sources, so whichever of the two goes first takes the other.
    "CREATE TRIGGER sources_go_with_model AFTER DELETE ON recogniser BEGIN DELETE FROM recogniser_sources; END",
    "CREATE TRIGGER model_goes_with_source AFTER DELETE ON recogniser_sources BEGIN DELETE FROM recogniser; END",
    """CREATE TRIGGER marks_go_with_version AFTER DELETE ON versions BEGIN
        DELETE FROM marks WHERE report = old.id AND version = old.version;
        DELETE FROM recognised WHERE report = old.id AND version = old.version;
        DELETE FROM recogniser_sources WHERE report = old.id;
    END""",
)
