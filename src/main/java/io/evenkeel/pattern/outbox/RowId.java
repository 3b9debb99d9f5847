package io.evenkeel.pattern.outbox;

/**
 * Names one row of the outbox or of the parked table.
 *
 * @param fingerprint tells the row from any other that is given its id later, as happens after a {@code TRUNCATE} or a restore
 */
public record RowId(long id, int shard, long fingerprint) {}
