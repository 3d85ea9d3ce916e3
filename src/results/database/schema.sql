-- docs/reference/database.md describes it.

CREATE TABLE home (
    id INTEGER PRIMARY KEY,
    folder TEXT NOT NULL,
    place TEXT NOT NULL
);

CREATE TABLE checks (
    id INTEGER PRIMARY KEY,
    started TEXT NOT NULL DEFAULT (datetime('now')),
    command TEXT NOT NULL,
    tools TEXT NOT NULL,
    is_shard INTEGER NOT NULL,
    cases TEXT
);

CREATE TABLE cases (
    id INTEGER PRIMARY KEY,
    identity TEXT NOT NULL UNIQUE,
    scope TEXT NOT NULL,
    family TEXT,
    model TEXT NOT NULL,
    goal TEXT,
    source TEXT,
    number INTEGER,
    params TEXT NOT NULL,
    options TEXT NOT NULL,
    factors TEXT NOT NULL,
    size INTEGER NOT NULL,
    inputs TEXT NOT NULL DEFAULT '{}',
    is_planned INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
    variant TEXT NOT NULL,
    search TEXT NOT NULL,
    position INTEGER NOT NULL,
    key TEXT NOT NULL,
    plan TEXT NOT NULL,
    lines INTEGER NOT NULL,
    planned_by INTEGER REFERENCES checks,
    searched_by INTEGER NOT NULL REFERENCES checks,
    verdict TEXT,
    reason TEXT,
    message TEXT,
    file TEXT,
    line INTEGER,
    statement TEXT,
    steps INTEGER,
    worker TEXT,
    seconds REAL,
    translate_seconds REAL,
    compile_seconds REAL,
    search_seconds REAL,
    vector_bytes INTEGER,
    depth INTEGER,
    states INTEGER,
    matched INTEGER,
    transitions INTEGER,
    memory_mb REAL,
    details TEXT,
    UNIQUE (case_id, variant, search)
);

CREATE TABLE counterexamples (
    run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    path TEXT NOT NULL,
    model BLOB NOT NULL,
    trail BLOB
);

CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    step TEXT NOT NULL UNIQUE
);
