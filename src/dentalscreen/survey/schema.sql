-- Survey format 1. Keys are never reused, so a link to an erased person never shows another.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE people (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    site TEXT NOT NULL,              -- Case-folded; details has it as written.
    origin TEXT UNIQUE,              -- The random uid of a record made on a phone.
    details TEXT NOT NULL,           -- JSON
    rank INTEGER NOT NULL DEFAULT 0, -- Position of the urgency, kept for sorting.
    lot REAL NOT NULL,               -- Drawn once: the place in the random sample.
    added TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    UNIQUE (id, site)
);
CREATE INDEX people_by_urgency ON people (rank, site, id);

CREATE TABLE photos (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER REFERENCES people ON DELETE CASCADE,
    digest TEXT NOT NULL,            -- SHA-256 of the file; names its preview.
    file TEXT,
    listed_as TEXT,                  -- The name under which a sheet asked for it.
    view TEXT,
    status TEXT NOT NULL,            -- ok, retake, unreadable or missing
    result TEXT NOT NULL,            -- JSON
    model TEXT NOT NULL,
    has_original INTEGER NOT NULL DEFAULT 0,
    replaced INTEGER NOT NULL DEFAULT 0, -- A failed photo that a later one made good.
    review INTEGER,                  -- The latest of its reviews.
    rank INTEGER NOT NULL DEFAULT 0,
    doubt REAL NOT NULL,
    lot REAL NOT NULL,
    added TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
);
CREATE INDEX photos_by_person ON photos (person, file);
CREATE INDEX photos_by_digest ON photos (digest);
CREATE INDEX priority_queue ON photos (rank, doubt DESC) WHERE status = 'ok' AND review IS NULL;
CREATE INDEX random_queue ON photos (lot) WHERE status = 'ok' AND review IS NULL;

CREATE TABLE thumbnails (digest TEXT PRIMARY KEY, jpeg BLOB NOT NULL);

CREATE TABLE reviews (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    answer TEXT NOT NULL,            -- JSON
    added TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
);
CREATE INDEX reviews_by_photo ON reviews (photo);

-- Photos that lay beside a sheet without being named in it. Only their names are kept.
CREATE TABLE unclaimed (file TEXT PRIMARY KEY);

-- Salted hashes of erased ids and photos, so that the same input does not bring them back.
CREATE TABLE erased (mark TEXT PRIMARY KEY);
