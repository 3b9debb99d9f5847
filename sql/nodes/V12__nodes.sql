-- What each node last said about itself, as JSON. Only the status and the console read it, and any row may be deleted.
CREATE TABLE IF NOT EXISTS ${outbox}_nodes (
    id      VARBINARY(64) NOT NULL PRIMARY KEY,
    seen_at DATETIME(6)   NOT NULL,
    beat    MEDIUMBLOB    NOT NULL
) ENGINE = InnoDB;
