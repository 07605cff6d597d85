-- A survey as format 1 stored it. Never edit this: every later release must open it.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE erased (mark TEXT PRIMARY KEY);
INSERT INTO "erased" VALUES('d6f255a33f2b798233578dfb061afb6ac736186bd7e5ed5d4061af05cf9f3717');
INSERT INTO "erased" VALUES('9b33da6d044da4720f07eed9073541ee66967571187fb157645d0e4bbdb20674');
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
INSERT INTO "people" VALUES(1,'007','north',NULL,'{"id":"007","site":"North","name":"Zoë","age":7.0,"sex":"female","symptoms":[]}',1,2.68920050552235334606e-01,'2027-01-02T09:20:21Z');
INSERT INTO "people" VALUES(2,'7','',NULL,'{"id":"7","site":"","name":"","age":null,"sex":"","symptoms":["pain"]}',0,4.09900355614749800636e-01,'2027-01-02T09:20:21Z');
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
INSERT INTO "photos" VALUES(1,1,'0953c52b03df988183b7290e0333d2e8946804c337ac8abd9db4e7e3d1ed4bf0','a.jpg',NULL,'front','ok','{"file":"a.jpg","status":"ok","reason":null,"label":"caries","uncertain":false,"conditions":{"caries":{"probability":0.9164,"present":true,"strong":true,"regions":[{"box":[106,105,120,122],"score":0.9164}]},"calculus":{"probability":0.01,"present":false,"strong":false,"regions":[]},"discoloration":{"probability":0.01,"present":false,"strong":false,"regions":[]}},"size":[320,240]}','9c4a3c1821c7',0,0,1,1,8.36000000000000076383e-02,2.68920050552235334606e-01,'2027-01-02T09:20:21Z');
CREATE TABLE reviews (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    answer TEXT NOT NULL,            -- JSON
    added TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
);
INSERT INTO "reviews" VALUES(1,1,'{"usable":true,"conditions":{"caries":false,"calculus":true,"discoloration":false},"reviewer":"Dr A"}','2027-01-02T09:20:21Z');
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('uid','"a10c93f3-2e1a-4c02-a479-5bc7ffa5dbfc"');
CREATE TABLE thumbnails (digest TEXT PRIMARY KEY, jpeg BLOB NOT NULL);
INSERT INTO "thumbnails" VALUES('0953c52b03df988183b7290e0333d2e8946804c337ac8abd9db4e7e3d1ed4bf0',X'FFD8FFE000104A46494600010100000100010000FFDB004300030202020202030202020303030304060404040404080606050609080A0A090809090A0C0F0C0A0B0E0B09090D110D0E0F101011100A0C12131210130F101010FFC0000B080003000401011100FFC40014000100000000000000000000000000000000FFC40014100100000000000000000000000000000000FFDA0008010100003F003FFFD9');
CREATE TABLE unclaimed (file TEXT PRIMARY KEY);
CREATE INDEX people_by_urgency ON people (rank, site, id);
CREATE INDEX photos_by_person ON photos (person, file);
CREATE INDEX photos_by_digest ON photos (digest);
CREATE INDEX priority_queue ON photos (rank, doubt DESC) WHERE status = 'ok' AND review IS NULL;
CREATE INDEX random_queue ON photos (lot) WHERE status = 'ok' AND review IS NULL;
CREATE INDEX reviews_by_photo ON reviews (photo);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('people',3);
INSERT INTO "sqlite_sequence" VALUES('photos',1);
INSERT INTO "sqlite_sequence" VALUES('reviews',1);
COMMIT;
