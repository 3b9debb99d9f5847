CREATE TABLE orders (
    id              VARBINARY(128) PRIMARY KEY,
    idempotency_key VARBINARY(128) NOT NULL UNIQUE,
    user_id         VARBINARY(128) NOT NULL,
    items           BLOB           NOT NULL,
    amount          BIGINT         NOT NULL,
    status          ENUM ('PENDING', 'CONFIRMED', 'CANCELLED') NOT NULL,
    version         BIGINT         NOT NULL,
    created_at      DATETIME(6)    NOT NULL,
    updated_at      DATETIME(6)    NOT NULL,
    KEY (user_id),
    KEY (status)
);
