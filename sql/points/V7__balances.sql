-- One order's points fit 64 bits; a user's sum need not.
CREATE TABLE IF NOT EXISTS balances (
    user_id VARBINARY(128) NOT NULL PRIMARY KEY,
    points  DECIMAL(36, 0) NOT NULL
) ENGINE = InnoDB;
