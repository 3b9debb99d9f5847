-- The truth. Rows are only ever inserted. A hash covers its event and the hash before it.
-- 13 partitions, as KEY spreads streams unevenly over a power of two.
CREATE TABLE IF NOT EXISTS events (
    stream      VARBINARY(160) NOT NULL,
    version     BIGINT         NOT NULL,
    type        VARBINARY(64)  NOT NULL,
    revision    INT            NOT NULL,
    occurred_at BIGINT         NOT NULL COMMENT 'microseconds since 1970, UTC',
    data        MEDIUMBLOB     NOT NULL,
    hash        BINARY(32)     NOT NULL,
    PRIMARY KEY (stream, version)
) ENGINE = InnoDB PARTITION BY KEY (stream) PARTITIONS 13;

-- The head of each stream: its last event. Appends lock it.
CREATE TABLE IF NOT EXISTS streams (
    stream      VARBINARY(160) NOT NULL PRIMARY KEY,
    version     BIGINT         NOT NULL,
    occurred_at BIGINT         NOT NULL,
    hash        BINARY(32)     NOT NULL
) ENGINE = InnoDB;

-- A cache: any row may be deleted.
CREATE TABLE IF NOT EXISTS snapshots (
    stream      VARBINARY(160) NOT NULL,
    occurred_at BIGINT         NOT NULL,
    version     BIGINT         NOT NULL,
    format      INT            NOT NULL,
    state       MEDIUMBLOB     NOT NULL,
    checksum    BINARY(32)     NOT NULL,
    PRIMARY KEY (stream, format, occurred_at, version)
) ENGINE = InnoDB;
