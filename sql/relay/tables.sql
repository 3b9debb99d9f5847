-- The backlog: messages that are committed and not yet acknowledged by the broker.
-- A writer names topic, message_key, type and payload; headers (a JSON object), content_type and message_id are optional.
CREATE TABLE IF NOT EXISTS `${outbox}` (
    id           BIGINT         NOT NULL AUTO_INCREMENT,
    topic        VARBINARY(255) NOT NULL,
    message_key  VARBINARY(255) NOT NULL,
    type         VARBINARY(255) NOT NULL,
    payload      MEDIUMBLOB     NOT NULL,
    headers      BLOB,
    content_type VARBINARY(255) NOT NULL DEFAULT 'application/json',
    message_id   VARBINARY(128) NOT NULL DEFAULT (UUID()),
    created_at   DATETIME(6)    NOT NULL DEFAULT (UTC_TIMESTAMP(6)),
    attempts     TINYINT        NOT NULL DEFAULT 0,
    shard        TINYINT        NOT NULL DEFAULT (CRC32(message_key) % 16),
    PRIMARY KEY (id, shard),
    CHECK (shard = CRC32(message_key) % 16 AND attempts BETWEEN 0 AND 6)
) ENGINE = InnoDB PARTITION BY HASH (shard) PARTITIONS 16;

-- Rows that must wait, with ids of their own. `holds` is true while a row holds up the later rows of its key.
-- Of a key's holding rows only the first is sent, once it is READY or DUE. The others are BEHIND it.
CREATE TABLE IF NOT EXISTS ${outbox}_parked (
    id           BIGINT         NOT NULL AUTO_INCREMENT PRIMARY KEY,
    topic        VARBINARY(255) NOT NULL,
    message_key  VARBINARY(255) NOT NULL,
    type         VARBINARY(255) NOT NULL,
    payload      MEDIUMBLOB     NOT NULL,
    headers      BLOB,
    content_type VARBINARY(255) NOT NULL,
    message_id   VARBINARY(128) NOT NULL,
    created_at   DATETIME(6)    NOT NULL,
    attempts     TINYINT        NOT NULL,
    shard        TINYINT        NOT NULL,
    state        ENUM ('BEHIND', 'DUE', 'DEAD', 'DISCARDED', 'READY') NOT NULL,
    holds        BOOLEAN        NOT NULL DEFAULT TRUE,
    due_at       DATETIME(6),
    failed_at    DATETIME(6),
    error        BLOB,
    KEY by_key (holds, topic, message_key, id),
    KEY by_due (state, holds, topic, due_at, id, shard)
) ENGINE = InnoDB;

-- Who polls which shard, until when by this server's clock. The epoch rises with each change of holder.
CREATE TABLE IF NOT EXISTS ${outbox}_leases (
    shard      TINYINT        NOT NULL PRIMARY KEY,
    holder     VARBINARY(128) NOT NULL DEFAULT '',
    expires_at DATETIME(6)    NOT NULL DEFAULT '2000-01-01',
    epoch      BIGINT         NOT NULL DEFAULT 0
) ENGINE = InnoDB;

INSERT IGNORE INTO ${outbox}_leases (shard)
VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9), (10), (11), (12), (13), (14), (15);

-- The pollers that are alive, and the version of the tables that each works on.
CREATE TABLE IF NOT EXISTS ${outbox}_members (
    owner      VARBINARY(128) NOT NULL PRIMARY KEY,
    expires_at DATETIME(6)    NOT NULL,
    version    INT            NOT NULL DEFAULT 1
) ENGINE = InnoDB;

-- The version of these tables, in one row.
CREATE TABLE IF NOT EXISTS ${outbox}_version (
    id      TINYINT NOT NULL PRIMARY KEY,
    version INT     NOT NULL
) ENGINE = InnoDB;

-- This fails on the tables of release 0.2, which have no epoch. Upgrade those with the SQL that `schema` prints with `--from 1`.
INSERT IGNORE INTO ${outbox}_version (id, version) SELECT 1, 2 FROM ${outbox}_leases WHERE shard = 0 AND epoch >= 0;
