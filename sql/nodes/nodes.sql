-- What each node last said about itself, and how the last audit ended, as JSON. Only the status and the console read it.
-- It is no migration: a node creates it if it may, and works without it if not.
CREATE TABLE IF NOT EXISTS ${outbox}_nodes (
    id      VARBINARY(64) NOT NULL PRIMARY KEY,
    seen_at DATETIME(6)   NOT NULL,
    beat    MEDIUMBLOB    NOT NULL
) ENGINE = InnoDB;
