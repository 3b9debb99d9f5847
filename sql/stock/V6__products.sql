-- initial_stock is what the product was created with; supplied adds the adjustments since.
CREATE TABLE IF NOT EXISTS products (
    sku           VARBINARY(128)  NOT NULL PRIMARY KEY,
    name          VARBINARY(1024) NOT NULL,
    initial_stock BIGINT          NOT NULL,
    supplied      BIGINT          NOT NULL,
    available     BIGINT          NOT NULL,
    deducted      BIGINT          NOT NULL
) ENGINE = InnoDB;
