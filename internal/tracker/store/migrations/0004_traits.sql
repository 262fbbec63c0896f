-- +goose Up

-- shows_with and attachments are JSON arrays of names.
ALTER TABLE bugs ADD COLUMN variant TEXT NOT NULL DEFAULT '';
ALTER TABLE bugs ADD COLUMN shows_with TEXT NOT NULL DEFAULT '[]';
ALTER TABLE bugs ADD COLUMN attachments TEXT NOT NULL DEFAULT '[]';
CREATE INDEX bugs_traits ON bugs (pass, shows_with, attachments);

-- The totals are also kept by severity, and by whether the bugs are current.
DROP TRIGGER bugs_insert;
DROP TRIGGER bugs_hit;
DROP TRIGGER bugs_delete;
DROP TABLE bug_totals;

CREATE TABLE bug_totals (
    vendor TEXT, family TEXT, class TEXT, kind TEXT, status TEXT, severity TEXT, current INTEGER, bugs INTEGER, hits INTEGER,
    PRIMARY KEY (vendor, family, class, kind, status, severity, current)
) STRICT, WITHOUT ROWID;
INSERT INTO bug_totals SELECT vendor, family, class, kind, status, severity, current, count(*), sum(hits) FROM bugs
    GROUP BY vendor, family, class, kind, status, severity, current;

-- +goose StatementBegin
CREATE TRIGGER bugs_insert AFTER INSERT ON bugs BEGIN
    INSERT INTO bug_totals VALUES (new.vendor, new.family, new.class, new.kind, new.status, new.severity, new.current, 1, new.hits)
        ON CONFLICT DO UPDATE SET bugs = bugs + 1, hits = hits + excluded.hits;
    INSERT INTO day_totals SELECT new.first / 86400000000, 'bugs', new.vendor, new.family, 1 WHERE new.class = 'bug'
        ON CONFLICT DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER bugs_hit AFTER UPDATE OF hits ON bugs BEGIN
    UPDATE bug_totals SET hits = hits + new.hits - old.hits
        WHERE (vendor, family, class, kind, status, severity, current) =
            (new.vendor, new.family, new.class, new.kind, new.status, new.severity, new.current);
END;
CREATE TRIGGER bugs_delete AFTER DELETE ON bugs BEGIN
    DELETE FROM search WHERE docid = old.docid;
    UPDATE bug_totals SET bugs = bugs - 1, hits = hits - old.hits
        WHERE (vendor, family, class, kind, status, severity, current) =
            (old.vendor, old.family, old.class, old.kind, old.status, old.severity, old.current);
    UPDATE day_totals SET n = n - 1
        WHERE old.class = 'bug' AND (day, what, vendor, family) = (old.first / 86400000000, 'bugs', old.vendor, old.family);
END;
-- +goose StatementEnd

-- Has every bug summed up again; see upgrade.go.
REPLACE INTO cursors VALUES ('unsettled', 1);
