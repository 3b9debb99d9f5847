/**
 * Idempotent consumers. {@link io.evenkeel.pattern.inbox.Inbox} records what a handler did, in the transaction of the
 * effect. {@link io.evenkeel.pattern.inbox.Consumer} feeds the handler, and acknowledges only after it has committed.
 */
@NullMarked
package io.evenkeel.pattern.inbox;

import org.jspecify.annotations.NullMarked;
