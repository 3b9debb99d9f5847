/**
 * Transactional messages: half messages first, then the local transaction, then the verdict.
 * {@link io.evenkeel.pattern.txmessage.Fence} makes the transaction and the broker's check-back agree on that verdict.
 */
@NullMarked
package io.evenkeel.pattern.txmessage;

import org.jspecify.annotations.NullMarked;
