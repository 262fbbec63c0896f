-- +goose Up

-- rank orders bugs, worst first; see rank.go.
ALTER TABLE bugs ADD COLUMN severity TEXT NOT NULL DEFAULT '';
ALTER TABLE bugs ADD COLUMN current INTEGER NOT NULL DEFAULT 0;
ALTER TABLE bugs ADD COLUMN pass TEXT NOT NULL DEFAULT '';
ALTER TABLE bugs ADD COLUMN rank INTEGER NOT NULL DEFAULT 0;
CREATE INDEX bugs_rank ON bugs (class, rank, first DESC, id DESC);

-- The configuration's word on which builds are current, as JSON.
ALTER TABLE self ADD COLUMN upkeep TEXT NOT NULL DEFAULT 'null';

-- Has every bug summed up again; see upgrade.go.
REPLACE INTO cursors VALUES ('unsettled', 1);
