"""The view's tables."""

# A view of another version is built again. Raise this with any change to the tables or to grouping.
VERSION = 1

_TALLY = "shelf, is_placed, team, needs, langs, band"


def _count(row: str, step: int) -> str:
    values = ", ".join(f"{row}.{column}" for column in _TALLY.split(", "))
    return f"""INSERT INTO tallies VALUES ({values}, {step})
               ON CONFLICT DO UPDATE SET count = count + {step};"""


TABLES = f"""
CREATE TABLE marks (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- What was read.
CREATE TABLE events (
    post TEXT, digest INTEGER, event_id TEXT, name TEXT, length INTEGER, seen TEXT, received REAL,
    value BLOB, UNIQUE (post, digest));
CREATE INDEX events_by_name ON events (name);
CREATE TABLE deleted (name TEXT PRIMARY KEY, received REAL) WITHOUT ROWID;
CREATE TABLE receipts (action TEXT PRIMARY KEY, refusal TEXT, received REAL) WITHOUT ROWID;

-- What people did.
CREATE TABLE cases (id TEXT PRIMARY KEY, received REAL, value BLOB);
CREATE TABLE case_posts (post TEXT PRIMARY KEY, id TEXT, is_closed INTEGER) WITHOUT ROWID;
CREATE INDEX case_posts_by_id ON case_posts (id);

-- Grouping. Posts with equal facts are one plea, and pleas that share a clue may be linked.
CREATE TABLE posts (
    id TEXT PRIMARY KEY, plea TEXT, name TEXT, parent TEXT, incident TEXT) WITHOUT ROWID;
CREATE INDEX posts_by_plea ON posts (plea);
CREATE INDEX posts_by_name ON posts (name);
CREATE INDEX posts_by_parent ON posts (parent) WHERE parent NOT NULL;
CREATE INDEX posts_by_incident ON posts (incident);
CREATE TABLE pleas (id TEXT PRIMARY KEY, facts BLOB);
CREATE TABLE clues (clue TEXT, plea TEXT, PRIMARY KEY (clue, plea)) WITHOUT ROWID;
CREATE TABLE links (
    clue TEXT, a TEXT, b TEXT, link INTEGER, PRIMARY KEY (clue, a, b)) WITHOUT ROWID;
CREATE INDEX links_by_a ON links (a, link);
CREATE INDEX links_by_b ON links (b, link);
CREATE INDEX shared_clues ON links (clue) WHERE link = 4;

-- The list. A shelf is a state, or 'archived' for what was closed long ago.
CREATE TABLE incidents (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, state TEXT, shelf TEXT, is_placed INTEGER,
    urgency REAL, opened_at TEXT, changed REAL, team TEXT, taken_at TEXT, needs TEXT, langs TEXT,
    band INTEGER, longitude REAL, latitude REAL, radius INTEGER, version TEXT, words TEXT,
    row BLOB);
CREATE INDEX worst_first ON incidents (
    shelf, is_placed, urgency DESC, opened_at, id, needs, langs, band, longitude, latitude, radius);
CREATE INDEX incidents_by_age ON incidents (shelf, changed);
CREATE VIRTUAL TABLE search USING fts5 (
    words, content = incidents, content_rowid = number, columnsize = 0,
    tokenize = 'trigram case_sensitive 1');
CREATE VIRTUAL TABLE pins USING rtree (number, west, east, south, north);
CREATE TABLE tallies ({_TALLY}, count INTEGER, PRIMARY KEY ({_TALLY})) WITHOUT ROWID;
CREATE TRIGGER tally_new AFTER INSERT ON incidents BEGIN {_count("new", 1)} END;
CREATE TRIGGER tally_gone AFTER DELETE ON incidents BEGIN {_count("old", -1)} END;
CREATE TRIGGER tally_changed AFTER UPDATE ON incidents
    BEGIN {_count("old", -1)} {_count("new", 1)} END;

-- Incidents that have changed since they were last published.
CREATE TABLE outbox (number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE);
"""
