-- Query tables: each row is what its stream's events come to, and can be rebuilt from them.
CREATE TABLE IF NOT EXISTS accounts (
    id        VARBINARY(128) NOT NULL PRIMARY KEY,
    version   BIGINT         NOT NULL,
    overdraft BOOLEAN        NOT NULL,
    balance   DECIMAL(36, 0) NOT NULL,
    frozen    DECIMAL(36, 0) NOT NULL
) ENGINE = InnoDB;

-- A transfer that was cancelled before its try has no accounts and no amount. expires_at is set only while it is HELD.
CREATE TABLE IF NOT EXISTS transfers (
    id              VARBINARY(150) NOT NULL PRIMARY KEY,
    version         BIGINT         NOT NULL,
    status          ENUM ('HELD', 'POSTED', 'CANCELLED', 'EXPIRED', 'REVERSED') NOT NULL,
    from_account    VARBINARY(128),
    to_account      VARBINARY(128),
    amount          BIGINT,
    hold            BOOLEAN,
    timeout_seconds BIGINT,
    expires_at      DATETIME(6),
    KEY by_expiry (expires_at)
) ENGINE = InnoDB;

-- The account that orders are paid into. With its overdraft, a refund can never be refused.
INSERT IGNORE INTO events (stream, version, type, revision, occurred_at, data, hash)
VALUES ('account/shop', 1, 'AccountOpened', 1, 0, '{"overdraft":true}',
        UNHEX(SHA2(CONCAT(UNHEX(REPEAT('00', 32)), 'account/shop 1 AccountOpened 1 0 {"overdraft":true}'), 256)));
INSERT IGNORE INTO streams (stream, version, occurred_at, hash)
SELECT stream, version, occurred_at, hash FROM events WHERE stream = 'account/shop' AND version = 1;
INSERT IGNORE INTO accounts (id, version, overdraft, balance, frozen) VALUES ('shop', 1, TRUE, 0, 0);
