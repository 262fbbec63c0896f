-- +goose Up

ALTER TABLE agents ADD COLUMN stopped INTEGER NOT NULL DEFAULT 0;

-- Has every bug summed up again; see upgrade.go.
REPLACE INTO cursors VALUES ('unsettled', 1);
