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
    KEY by_user (user_id),
    KEY by_status (status)
) ENGINE = InnoDB;
