/**
 * The outbox: a message is a row, written in the transaction that causes it, and deleted once its destination has it.
 *
 * <p>Read these four first:
 *
 * <ul>
 *   <li>{@link io.evenkeel.pattern.outbox.ShardOwner} holds a lease on some shards, and runs the next two on them.
 *   <li>{@link io.evenkeel.pattern.outbox.Poller} sends the rows of the outbox. It moves the rows of a key in trouble to the parked table.
 *   <li>{@link io.evenkeel.pattern.outbox.Retrier} sends the rows of the parked table.
 *   <li>{@link io.evenkeel.pattern.outbox.OrderedSender}, of which both have one, keeps each key's messages in order.
 * </ul>
 *
 * <p>They reach the database only through {@link io.evenkeel.pattern.outbox.OutboxStore}, and time only through a scheduler, so the tests can
 * also run them in a simulation. Writers use {@link io.evenkeel.pattern.outbox.Outbox}.
 */
@NullMarked
package io.evenkeel.pattern.outbox;

import org.jspecify.annotations.NullMarked;
