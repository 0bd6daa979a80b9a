"""The tables of labels: what people said, and what models made of it."""

_NOW = "(strftime('%Y-%m-%dT%H:%M:%SZ'))"
_FORGET = """
    DELETE FROM label_features WHERE report = {0}.id;
    DELETE FROM label_predictions WHERE label IN (SELECT number FROM labels) AND report = {0}.id;
"""
OWNED = ("label_answers", "label_marks", "label_models", "label_encoders", "label_encoded", "label_predictions")

LABEL_SCHEMA = (
    # `taught` counts the changes to what a model learns from, and `revision` those to what the graph shows.
    f"""CREATE TABLE labels (
        number INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, folded TEXT NOT NULL UNIQUE,
        question TEXT NOT NULL, answers TEXT NOT NULL, declared INTEGER NOT NULL, seeds TEXT NOT NULL DEFAULT '[]',
        owner TEXT NOT NULL, created TEXT NOT NULL DEFAULT {_NOW}, taught INTEGER NOT NULL DEFAULT 0,
        revision INTEGER NOT NULL DEFAULT 0, version INTEGER NOT NULL DEFAULT 0)""",
    f"""CREATE TABLE label_answers (
        label INTEGER NOT NULL, report TEXT NOT NULL, answer TEXT NOT NULL, sample INTEGER NOT NULL,
        who TEXT NOT NULL, version INTEGER NOT NULL, time TEXT NOT NULL DEFAULT {_NOW}, overruled TEXT,
        UNIQUE (label, report))""",
    """CREATE TABLE label_marks (
        number INTEGER PRIMARY KEY AUTOINCREMENT, label INTEGER NOT NULL, report TEXT NOT NULL,
        version INTEGER NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL, answer TEXT NOT NULL,
        supports INTEGER NOT NULL, reach TEXT NOT NULL, who TEXT NOT NULL)""",
    f"""CREATE TABLE label_models (
        label INTEGER PRIMARY KEY, version INTEGER NOT NULL, taught INTEGER NOT NULL, recipe TEXT NOT NULL,
        encoder TEXT, time TEXT NOT NULL DEFAULT {_NOW}, weights BLOB)""",
    # A fine-tuned encoder in pieces, and the reports that it has read in training.
    """CREATE TABLE label_encoders (
        label INTEGER NOT NULL, file TEXT NOT NULL, piece INTEGER NOT NULL, bytes BLOB NOT NULL,
        PRIMARY KEY (label, file, piece))""",
    "CREATE TABLE label_encoded (label INTEGER NOT NULL, report TEXT NOT NULL, PRIMARY KEY (report, label))",
    """CREATE TABLE label_predictions (
        label INTEGER NOT NULL, report TEXT NOT NULL, answer TEXT NOT NULL, probability REAL NOT NULL,
        model INTEGER NOT NULL, doubted TEXT, earlier TEXT, PRIMARY KEY (label, report)) WITHOUT ROWID""",
    """CREATE TABLE label_features (
        number INTEGER PRIMARY KEY AUTOINCREMENT, report TEXT NOT NULL UNIQUE, recipe TEXT NOT NULL,
        features BLOB NOT NULL)""",
    # The one place that says which label stands: a person's, or else the model's.
    """CREATE VIEW standing_labels AS
        SELECT label, report, answer, 1.0 AS probability, 'gold' AS source, NULL AS model
        FROM label_answers WHERE EXISTS (SELECT 1 FROM reports WHERE id = report)
        UNION ALL SELECT label, report, answer, probability, 'silver', model FROM label_predictions AS p
        WHERE NOT EXISTS (SELECT 1 FROM label_answers AS a WHERE a.label = p.label AND a.report = p.report)""",
    f"CREATE TRIGGER labelled_added AFTER INSERT ON reports BEGIN {_FORGET.format('NEW')} END",
    f"CREATE TRIGGER labelled_read_again AFTER UPDATE OF reading ON reports BEGIN {_FORGET.format('NEW')} END",
    f"CREATE TRIGGER labelled_deleted AFTER DELETE ON reports BEGIN {_FORGET.format('OLD')} END",
    # Only erase deletes a version. A linear model learns from unreviewed reports too, so none outlives that.
    """CREATE TRIGGER labelled_erased AFTER DELETE ON versions BEGIN
        DELETE FROM label_encoded WHERE report = OLD.id;
        UPDATE label_models SET weights = NULL;
        UPDATE labels SET taught = taught + 1;
    END""",
    """CREATE TRIGGER encoded_erased AFTER DELETE ON label_encoded BEGIN
        DELETE FROM label_encoders WHERE label = OLD.label;
        UPDATE label_models SET encoder = NULL WHERE label = OLD.label;
    END""",
)
