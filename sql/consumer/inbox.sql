-- For your own consumers. Insert a row in the transaction of each message's effect: a duplicate key means a repeat.
-- A row may be deleted once its message can no longer be delivered again.
CREATE TABLE IF NOT EXISTS inbox (
    consumer   VARBINARY(64)  NOT NULL,
    message_id VARBINARY(128) NOT NULL,
    handled_at DATETIME(6)    NOT NULL DEFAULT (UTC_TIMESTAMP(6)),
    PRIMARY KEY (consumer, message_id)
) ENGINE = InnoDB;
