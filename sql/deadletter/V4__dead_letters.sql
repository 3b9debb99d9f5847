-- Messages that this service's consumer could not handle. The digest keeps a repeat from being stored twice.
CREATE TABLE IF NOT EXISTS dead_letters (
    id          BIGINT         NOT NULL AUTO_INCREMENT PRIMARY KEY,
    digest      BINARY(32)     NOT NULL UNIQUE,
    topic       VARBINARY(255) NOT NULL,
    message_key MEDIUMBLOB     NOT NULL,
    payload     MEDIUMBLOB     NOT NULL,
    error       BLOB           NOT NULL,
    attempts    INT            NOT NULL,
    failed_at   DATETIME(6)    NOT NULL,
    state       ENUM ('DEAD', 'DUE', 'DISCARDED') NOT NULL,
    due_at      DATETIME(6),
    KEY by_due (state, due_at),
    KEY by_key (message_key(128))
) ENGINE = InnoDB;
