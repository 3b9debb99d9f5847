-- The outcome of each attempt that sent half messages. The attempt and the broker's check-back race for its row.
CREATE TABLE IF NOT EXISTS fences (
    born    DATETIME(3)                       NOT NULL,
    id      BINARY(26)                        NOT NULL,
    outcome ENUM ('COMMITTED', 'ROLLED_BACK') NOT NULL,
    PRIMARY KEY (born, id)
) ENGINE = InnoDB;
