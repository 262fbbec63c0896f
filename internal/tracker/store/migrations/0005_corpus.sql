-- +goose Up

CREATE TABLE specimens (
    family TEXT, form TEXT, slot INTEGER,
    at INTEGER, value TEXT,
    seq INTEGER, PRIMARY KEY (family, form, slot)
) STRICT, WITHOUT ROWID;
CREATE INDEX specimens_seq ON specimens (seq);
