-- Each Idempotency-Key that had an effect: a digest of the request, and what it made or changed.
CREATE TABLE IF NOT EXISTS idempotency_keys (
    idempotency_key VARBINARY(128) NOT NULL PRIMARY KEY,
    fingerprint     BINARY(16)     NOT NULL,
    resource        VARBINARY(128) NOT NULL
) ENGINE = InnoDB;
