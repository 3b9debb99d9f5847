-- Ids grow with time, so the primary key and each index list orders by age. Items are JSON.
CREATE TABLE IF NOT EXISTS orders (
    id         VARBINARY(128) NOT NULL PRIMARY KEY,
    user_id    VARBINARY(128) NOT NULL,
    items      MEDIUMBLOB     NOT NULL,
    amount     BIGINT         NOT NULL,
    status     ENUM ('PENDING', 'CONFIRMED', 'SHIPPED', 'DELIVERED', 'CANCELLED') NOT NULL,
    payment    ENUM ('UNPAID', 'PENDING', 'PAID', 'DECLINED', 'REFUNDED') NOT NULL,
    reason     ENUM ('OUT_OF_STOCK', 'UNKNOWN_PRODUCT', 'BY_CUSTOMER', 'PAYMENT_TIMEOUT'),
    version    BIGINT         NOT NULL,
    created_at DATETIME(6)    NOT NULL,
    updated_at DATETIME(6)    NOT NULL,
    attempt    INT COMMENT 'the number of the last attempt to pay',
    account    VARBINARY(128) COMMENT 'that it was made from',
    pay_by     DATETIME(6),
    KEY by_user (user_id),
    KEY by_status (status)
) ENGINE = InnoDB;

-- The orders that cancel themselves if they are unpaid by then. A row goes once its time has come and it is dealt with.
CREATE TABLE IF NOT EXISTS payment_deadlines (
    pay_by   DATETIME(6)    NOT NULL,
    order_id VARBINARY(128) NOT NULL,
    PRIMARY KEY (pay_by, order_id)
) ENGINE = InnoDB;
