-- Without the column `owner`, a node of release 0.2 can neither renew a lease nor commit a write under one.
-- Its leases run out within 8 seconds, and only then does a new node take them.
SET @step = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = '${outbox}_leases' AND column_name = 'holder'),
    'DO 0',
    'ALTER TABLE ${outbox}_leases
        CHANGE owner holder VARBINARY(128) NOT NULL DEFAULT '''', ADD epoch BIGINT NOT NULL DEFAULT 0, ALGORITHM = COPY');
PREPARE step FROM @step;
EXECUTE step;

SET @step = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = '${outbox}_members' AND column_name = 'version'),
    'DO 0',
    'ALTER TABLE ${outbox}_members ADD version INT NOT NULL DEFAULT 1, ALGORITHM = COPY');
PREPARE step FROM @step;
EXECUTE step;
DEALLOCATE PREPARE step;
