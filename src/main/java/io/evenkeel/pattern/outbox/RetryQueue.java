package io.evenkeel.pattern.outbox;

import io.vertx.core.buffer.Buffer;

/**
 * The parked keys of one topic, in the order in which they are due. The retrier takes turns among such queues.
 *
 * @param failed keys whose last try failed have a queue of their own, so that any number of them delays no key that would go through
 */
public record RetryQueue(Buffer topic, boolean failed) {}
