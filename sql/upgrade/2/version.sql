-- Upgrades the outbox's tables from version 1 (release 0.2) to version 2. Writers and old nodes may keep running.
-- Run it on one connection. If it is interrupted, run it again: each step first checks whether it is still needed.
CREATE TABLE IF NOT EXISTS ${outbox}_version (
    id      TINYINT NOT NULL PRIMARY KEY,
    version INT     NOT NULL
) ENGINE = InnoDB;

-- The version stays 1 until the last step, so that no node starts on tables that are half upgraded.
INSERT INTO ${outbox}_version (id, version)
SELECT 1, 1 FROM information_schema.columns
WHERE table_schema = DATABASE() AND table_name = '${outbox}_parked' AND column_name = 'id' AND extra NOT LIKE '%auto_increment%'
ON DUPLICATE KEY UPDATE ${outbox}_version.version = 1;
