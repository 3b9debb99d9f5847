/**
 * The outbox: a message is a row, written in the transaction that causes it, and deleted once the broker has it.
 *
 * <p>Start at {@link io.evenkeel.pattern.outbox.Poller}, which takes one batch through five steps:
 * {@link io.evenkeel.pattern.outbox.Scanner} reads it from the leased shards, {@link io.evenkeel.pattern.outbox.Waves}
 * sends it in order per key, {@link io.evenkeel.pattern.outbox.Settlement} decides what becomes of each row,
 * {@link io.evenkeel.pattern.outbox.Sweeper} deletes those that were sent, and
 * {@link io.evenkeel.pattern.outbox.Parking} keeps the rows that must wait until their turn comes.
 */
@NullMarked
package io.evenkeel.pattern.outbox;

import org.jspecify.annotations.NullMarked;
