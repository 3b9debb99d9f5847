-- A writer may have stored a zero date, which a stricter mode would refuse to copy. The end restores both settings.
SET @old_sql_mode = @@sql_mode, @old_safe_updates = @@sql_safe_updates;
SET sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', sql_safe_updates = 0;

UPDATE ${outbox}_parked SET state = 'BEHIND' WHERE state = 'TOPIC';

SET @step = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = '${outbox}_parked' AND column_name = 'id' AND extra LIKE '%auto_increment%'),
    'DO 0',
    'ALTER TABLE ${outbox}_parked
        MODIFY id BIGINT NOT NULL AUTO_INCREMENT,
        MODIFY state ENUM (''BEHIND'', ''DUE'', ''DEAD'', ''DISCARDED'', ''READY'') NOT NULL,
        DROP bytes, DROP KEY by_topic, DROP KEY by_due, ADD KEY by_due (state, holds, topic, due_at, id, shard), ALGORITHM = COPY');
PREPARE step FROM @step;
EXECUTE step;
DEALLOCATE PREPARE step;

-- At this isolation level the outbox is read without locks, so no writer's open transaction is waited for.
COMMIT;
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
START TRANSACTION;
SET @needed = EXISTS (SELECT 1 FROM ${outbox}_version WHERE version = 1);

-- Release 0.2 sent a parked row by putting it back in the outbox under its old id. Such rows rejoin the later rows of their keys.
-- After a TRUNCATE a low id may be a new row's. A row that is newer than its key's parked rows stays, and so does one whose id is taken.
-- Without the LIMIT, MariaDB may choose to group a key's rows again for each row of the outbox.
INSERT INTO ${outbox}_parked (
    id, topic, message_key, type, payload, headers, content_type, message_id, created_at, attempts, shard, state)
SELECT o.id, o.topic, o.message_key, o.type, o.payload, o.headers, o.content_type, o.message_id, o.created_at, o.attempts, o.shard, 'READY'
FROM `${outbox}` o
STRAIGHT_JOIN (SELECT topic, message_key, MAX(id) AS last_id, MAX(created_at) AS last_created_at
               FROM ${outbox}_parked WHERE holds = TRUE GROUP BY topic, message_key LIMIT 9223372036854775807) k
    ON k.topic = o.topic AND k.message_key = o.message_key
WHERE @needed AND o.id < k.last_id AND o.created_at <= k.last_created_at
ON DUPLICATE KEY UPDATE id = ${outbox}_parked.id;

DELETE o FROM ${outbox}_parked p
STRAIGHT_JOIN `${outbox}` o FORCE INDEX (PRIMARY) ON o.id = p.id AND o.shard = p.shard
WHERE @needed AND p.state = 'READY' AND o.message_id = p.message_id AND o.created_at = p.created_at;

-- Only the first holding row of a key may be READY or DUE, and it is never BEHIND.
UPDATE (SELECT topic, message_key, MIN(id) AS id FROM ${outbox}_parked WHERE holds = TRUE GROUP BY holds, topic, message_key) head
STRAIGHT_JOIN ${outbox}_parked p FORCE INDEX (by_key)
    ON p.holds = TRUE AND p.topic = head.topic AND p.message_key = head.message_key
SET p.state = IF(p.id = head.id, 'READY', 'BEHIND'), p.due_at = IF(p.id = head.id, UTC_TIMESTAMP(6), NULL)
WHERE @needed AND IF(p.id = head.id, p.state IN ('BEHIND', 'READY'), p.state IN ('DUE', 'READY'));

INSERT INTO ${outbox}_version (id, version) VALUES (1, 2) ON DUPLICATE KEY UPDATE version = GREATEST(version, 2);
COMMIT;

SET sql_mode = @old_sql_mode, sql_safe_updates = @old_safe_updates;
