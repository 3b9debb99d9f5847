-- What each handler has done about each business key, written in the transaction of the effect. Never purged.
CREATE TABLE IF NOT EXISTS inbox (
    handler      VARBINARY(64)  NOT NULL,
    business_key VARBINARY(128) NOT NULL,
    version      BIGINT         NOT NULL,
    effect       MEDIUMBLOB     NOT NULL,
    PRIMARY KEY (handler, business_key)
) ENGINE = InnoDB;
