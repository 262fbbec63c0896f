-- +goose Up

-- Times are microseconds since 1970, and days are whole days since then, in UTC.

-- Facts. These tables travel between stores, and tables.go says how two rows
-- with one key are joined. A row may arrive before the rows that it names, so
-- there are no foreign keys. seq orders this store's changes; it is 0 in a row
-- that need not be sent on.

CREATE TABLE builds (
    family TEXT, build TEXT,
    first INTEGER, vendor TEXT, name TEXT, version TEXT, label TEXT,
    seq INTEGER, PRIMARY KEY (family, build)
) STRICT, WITHOUT ROWID;
CREATE INDEX builds_seq ON builds (seq);

CREATE TABLE signatures (
    bug TEXT,
    first INTEGER, family TEXT, signature TEXT, vendor TEXT, kind TEXT, title TEXT, link TEXT, advice TEXT,
    version INTEGER, disputed INTEGER,
    seq INTEGER, PRIMARY KEY (bug)
) STRICT, WITHOUT ROWID;
CREATE INDEX signatures_seq ON signatures (seq);
CREATE INDEX signatures_version ON signatures (version);

CREATE TABLE titles (
    bug TEXT, title TEXT,
    seq INTEGER, PRIMARY KEY (bug, title)
) STRICT, WITHOUT ROWID;
CREATE INDEX titles_seq ON titles (seq);

CREATE TABLE decisions (
    bug TEXT, at INTEGER, field TEXT, value TEXT,
    seq INTEGER, PRIMARY KEY (bug, at, field, value)
) STRICT, WITHOUT ROWID;
CREATE INDEX decisions_seq ON decisions (seq);
CREATE INDEX decisions_edges ON decisions (value) WHERE field IN ('alias', 'duplicate');

CREATE TABLE reproducers (
    bug TEXT, id TEXT,
    at INTEGER, size INTEGER, cure TEXT, cure_all INTEGER, source TEXT, evidence TEXT,
    seq INTEGER, PRIMARY KEY (bug, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX reproducers_seq ON reproducers (seq);
CREATE INDEX reproducers_source ON reproducers (source);
CREATE INDEX reproducers_evidence ON reproducers (evidence);

CREATE TABLE trials (
    bug TEXT, family TEXT, build TEXT, result TEXT,
    first INTEGER,
    at INTEGER, device TEXT, verdict TEXT, detail TEXT, repeats INTEGER, attempts INTEGER,
    seq INTEGER, PRIMARY KEY (bug, family, build, result)
) STRICT, WITHOUT ROWID;
CREATE INDEX trials_seq ON trials (seq);

CREATE TABLE suspects (
    id TEXT,
    at INTEGER, device TEXT, reason TEXT, source TEXT, evidence TEXT,
    seq INTEGER, PRIMARY KEY (id)
) STRICT, WITHOUT ROWID;
CREATE INDEX suspects_seq ON suspects (seq);

CREATE TABLE hits (
    bug TEXT, id TEXT,
    size INTEGER, at INTEGER, source TEXT, evidence TEXT,
    seq INTEGER, PRIMARY KEY (bug, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX hits_seq ON hits (seq);
CREATE INDEX hits_id ON hits (id);
CREATE INDEX hits_source ON hits (source);
CREATE INDEX hits_evidence ON hits (evidence);

-- The hits that have left an unsorted row, so that no merge brings them back.
CREATE TABLE sorted (
    bug TEXT, id TEXT,
    at INTEGER,
    seq INTEGER, PRIMARY KEY (bug, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX sorted_seq ON sorted (seq);

CREATE TABLE counts (
    bug TEXT, campaign TEXT,
    hits INTEGER, moved INTEGER, last INTEGER,
    seq INTEGER, PRIMARY KEY (bug, campaign)
) STRICT, WITHOUT ROWID;
CREATE INDEX counts_seq ON counts (seq);
CREATE INDEX counts_campaign ON counts (campaign, hits);

CREATE TABLE campaigns (
    id TEXT,
    started INTEGER, seed TEXT, shard INTEGER, shards INTEGER, host TEXT, generator TEXT,
    heard INTEGER, ended INTEGER, cases INTEGER, runs INTEGER, bugs INTEGER, new_bugs INTEGER,
    seq INTEGER, PRIMARY KEY (id)
) STRICT, WITHOUT ROWID;
CREATE INDEX campaigns_seq ON campaigns (seq);
CREATE INDEX campaigns_heard ON campaigns (heard);

CREATE TABLE progress (
    campaign TEXT, at INTEGER,
    cases INTEGER, runs INTEGER, bugs INTEGER,
    seq INTEGER, PRIMARY KEY (campaign, at)
) STRICT, WITHOUT ROWID;
CREATE INDEX progress_seq ON progress (seq);

CREATE TABLE devices (
    campaign TEXT, device TEXT,
    at INTEGER, vendor TEXT, family TEXT, version TEXT, instance TEXT, health TEXT, reason TEXT,
    seq INTEGER, PRIMARY KEY (campaign, device)
) STRICT, WITHOUT ROWID;
CREATE INDEX devices_seq ON devices (seq);

-- what is a verdict, of which n counts the runs, or 'cases'.
CREATE TABLE tallies (
    campaign TEXT, device TEXT, day INTEGER, what TEXT, vendor TEXT, family TEXT, build TEXT,
    n INTEGER,
    seq INTEGER, PRIMARY KEY (campaign, device, day, what, vendor, family, build)
) STRICT, WITHOUT ROWID;
CREATE INDEX tallies_seq ON tallies (seq);

CREATE TABLE agents (
    name TEXT,
    heard INTEGER, host TEXT, version TEXT, devices TEXT,
    seq INTEGER, PRIMARY KEY (name)
) STRICT, WITHOUT ROWID;
CREATE INDEX agents_seq ON agents (seq);

-- Blobs hold the source and evidence columns above: JSON, deflated, under the
-- SHA-256 of the JSON. They travel inside the rows that use them.

CREATE TABLE blobs (id TEXT PRIMARY KEY, size INTEGER NOT NULL, data BLOB NOT NULL) STRICT;

CREATE VIEW blob_uses (id) AS
    SELECT source FROM hits UNION ALL SELECT evidence FROM hits UNION ALL
    SELECT source FROM reproducers UNION ALL SELECT evidence FROM reproducers UNION ALL
    SELECT source FROM suspects UNION ALL SELECT evidence FROM suspects;

-- +goose StatementBegin
CREATE TRIGGER hits_delete AFTER DELETE ON hits BEGIN
    DELETE FROM blobs WHERE id = old.source AND NOT EXISTS (SELECT 1 FROM blob_uses u WHERE u.id = old.source);
    DELETE FROM blobs WHERE id = old.evidence AND NOT EXISTS (SELECT 1 FROM blob_uses u WHERE u.id = old.evidence);
END;
-- +goose StatementEnd

-- What belongs to this file alone.

CREATE TABLE self (id TEXT NOT NULL, seq INTEGER NOT NULL) STRICT;
INSERT INTO self VALUES (lower(hex(randomblob(8))), 0);

CREATE TABLE cursors (name TEXT PRIMARY KEY, value INTEGER NOT NULL) STRICT;

-- Summaries. They follow from the facts, and are kept up to date in the same
-- transaction, so that no page has to read more rows than it shows.

-- One row for each signature, written by settle.go. owner is the row that an
-- alias stands under; root is where a chain of duplicates ends.
CREATE TABLE bugs (
    docid INTEGER PRIMARY KEY, id TEXT UNIQUE, owner TEXT, root TEXT, class TEXT,
    vendor TEXT, family TEXT, kind TEXT, status TEXT,
    hits INTEGER, first INTEGER, last INTEGER, changed INTEGER, reduced INTEGER,
    title TEXT, signature TEXT, link TEXT, advice TEXT,
    url TEXT, fixed_in TEXT, cure TEXT, cure_all INTEGER
) STRICT;
CREATE INDEX bugs_owner ON bugs (owner);
CREATE INDEX bugs_root ON bugs (root);
CREATE INDEX bugs_link ON bugs (link, class, first, id);
CREATE INDEX bugs_first ON bugs (class, first, id);
CREATE INDEX bugs_last ON bugs (class, last, id);
CREATE INDEX bugs_changed ON bugs (class, changed, id);
CREATE INDEX bugs_hits ON bugs (class, hits, id);
CREATE INDEX bugs_title ON bugs (class, title, id);
CREATE INDEX bugs_family ON bugs (family, class, first, id);

-- What a row of bugs can be searched and filtered by; see search.go.
CREATE VIRTUAL TABLE search USING fts4 (words, tags);

CREATE TABLE hit_totals (bug TEXT PRIMARY KEY, hits INTEGER, last INTEGER) STRICT, WITHOUT ROWID;

CREATE TABLE bug_totals (
    vendor TEXT, family TEXT, class TEXT, kind TEXT, status TEXT, bugs INTEGER, hits INTEGER,
    PRIMARY KEY (vendor, family, class, kind, status)
) STRICT, WITHOUT ROWID;

CREATE TABLE run_totals (
    vendor TEXT, family TEXT, build TEXT, what TEXT, n INTEGER,
    PRIMARY KEY (vendor, family, build, what)
) STRICT, WITHOUT ROWID;

-- what is as in tallies, or 'bugs' for those first seen on that day.
CREATE TABLE day_totals (
    day INTEGER, what TEXT, vendor TEXT, family TEXT, n INTEGER,
    PRIMARY KEY (day, what, vendor, family)
) STRICT, WITHOUT ROWID;

-- +goose StatementBegin
CREATE TRIGGER counts_insert AFTER INSERT ON counts BEGIN
    INSERT INTO hit_totals VALUES (new.bug, new.hits - new.moved, new.last)
        ON CONFLICT DO UPDATE SET hits = hits + excluded.hits, last = max(last, excluded.last);
END;
CREATE TRIGGER counts_update AFTER UPDATE ON counts BEGIN
    UPDATE hit_totals SET hits = hits + (new.hits - new.moved) - (old.hits - old.moved), last = max(last, new.last)
        WHERE bug = new.bug;
END;

CREATE TRIGGER tallies_insert AFTER INSERT ON tallies BEGIN
    INSERT INTO run_totals VALUES (new.vendor, new.family, new.build, new.what, new.n)
        ON CONFLICT DO UPDATE SET n = n + excluded.n;
    INSERT INTO day_totals VALUES (new.day, new.what, new.vendor, new.family, new.n)
        ON CONFLICT DO UPDATE SET n = n + excluded.n;
END;
CREATE TRIGGER tallies_update AFTER UPDATE ON tallies BEGIN
    UPDATE run_totals SET n = n + new.n - old.n
        WHERE (vendor, family, build, what) = (new.vendor, new.family, new.build, new.what);
    UPDATE day_totals SET n = n + new.n - old.n
        WHERE (day, what, vendor, family) = (new.day, new.what, new.vendor, new.family);
END;

CREATE TRIGGER bugs_insert AFTER INSERT ON bugs BEGIN
    INSERT INTO bug_totals VALUES (new.vendor, new.family, new.class, new.kind, new.status, 1, new.hits)
        ON CONFLICT DO UPDATE SET bugs = bugs + 1, hits = hits + excluded.hits;
    INSERT INTO day_totals SELECT new.first / 86400000000, 'bugs', new.vendor, new.family, 1 WHERE new.class = 'bug'
        ON CONFLICT DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER bugs_hit AFTER UPDATE OF hits ON bugs BEGIN
    UPDATE bug_totals SET hits = hits + new.hits - old.hits
        WHERE (vendor, family, class, kind, status) = (new.vendor, new.family, new.class, new.kind, new.status);
END;
CREATE TRIGGER bugs_delete AFTER DELETE ON bugs BEGIN
    DELETE FROM search WHERE docid = old.docid;
    UPDATE bug_totals SET bugs = bugs - 1, hits = hits - old.hits
        WHERE (vendor, family, class, kind, status) = (old.vendor, old.family, old.class, old.kind, old.status);
    UPDATE day_totals SET n = n - 1
        WHERE old.class = 'bug' AND (day, what, vendor, family) = (old.first / 86400000000, 'bugs', old.vendor, old.family);
END;
-- +goose StatementEnd
