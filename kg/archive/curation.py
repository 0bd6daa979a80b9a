"""The tables of what curators put in, and of what finds the reports that an edit touches."""

_NOW = "(strftime('%Y-%m-%dT%H:%M:%SZ'))"

CURATION_SCHEMA = (
    # An undo is a row of its own, which names the edit that it takes back.
    f"""CREATE TABLE edits (
        number INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT NOT NULL DEFAULT {_NOW}, who TEXT NOT NULL,
        note TEXT NOT NULL, changes BLOB NOT NULL, undoes INTEGER UNIQUE)""",
    # A correction holds no text: its spans index the version of the report that it was made on.
    f"""CREATE TABLE corrections (
        number INTEGER PRIMARY KEY AUTOINCREMENT, report TEXT NOT NULL, version INTEGER NOT NULL, who TEXT NOT NULL,
        time TEXT NOT NULL DEFAULT {_NOW}, was BLOB NOT NULL, now BLOB NOT NULL)""",
    "CREATE INDEX corrections_by_report ON corrections (report)",
    """CREATE TABLE phrases (
        report TEXT NOT NULL, source TEXT NOT NULL, key TEXT NOT NULL, kind TEXT NOT NULL, start INTEGER NOT NULL,
        end INTEGER NOT NULL, weight REAL NOT NULL, PRIMARY KEY (report, source, key)) WITHOUT ROWID""",
    "CREATE INDEX phrases_by_key ON phrases (key, weight)",
    # A rejected phrase may be a name, so only its keyed hash is kept.
    f"CREATE TABLE rejections (digest TEXT PRIMARY KEY, who TEXT NOT NULL, time TEXT NOT NULL DEFAULT {_NOW})",
    "INSERT INTO secrets VALUES ('phrases', randomblob(32))",
    # The labels in each report's reading. A new number shows that the reading was written again.
    """CREATE TABLE mentions (
        number INTEGER PRIMARY KEY AUTOINCREMENT, report TEXT NOT NULL UNIQUE, labels TEXT NOT NULL)""",
    # The words of each report, under its number in `worded`. Those of a replaced text stay, and lead nowhere.
    "CREATE VIRTUAL TABLE words USING fts5(text, content='', detail=none, tokenize='unicode61 remove_diacritics 2')",
    "CREATE TABLE worded (number INTEGER PRIMARY KEY AUTOINCREMENT, report TEXT NOT NULL UNIQUE)",
    """CREATE TRIGGER report_to_curate AFTER INSERT ON reports BEGIN
        DELETE FROM worded WHERE report = NEW.id; INSERT INTO worded (report) VALUES (NEW.id);
        DELETE FROM phrases WHERE report = NEW.id; END""",
    """CREATE TRIGGER report_not_to_curate AFTER DELETE ON reports BEGIN
        DELETE FROM worded WHERE report = OLD.id; DELETE FROM mentions WHERE report = OLD.id;
        DELETE FROM phrases WHERE report = OLD.id; END""",
)
