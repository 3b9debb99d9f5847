-- Changes that the other services are not yet known to agree with: a row for each commit, with its orders' versions as JSON.
-- round counts how often they were announced again.
CREATE TABLE IF NOT EXISTS watch_list (
    id          BIGINT      NOT NULL AUTO_INCREMENT PRIMARY KEY,
    versions    MEDIUMBLOB  NOT NULL,
    orders      INT         NOT NULL,
    waits_for   VARBINARY(32) NOT NULL,
    round       INT         NOT NULL,
    changed_at  DATETIME(6) NOT NULL,
    check_after DATETIME(6) NOT NULL,
    KEY by_due (waits_for, check_after),
    KEY by_age (round, changed_at)
) ENGINE = InnoDB;

-- One lease, so that one node reconciles.
CREATE TABLE IF NOT EXISTS reconciler_leases LIKE outbox_leases;
CREATE TABLE IF NOT EXISTS reconciler_members LIKE outbox_members;
INSERT IGNORE INTO reconciler_leases (shard) VALUES (0);
