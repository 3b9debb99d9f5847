/**
 * How work moves and fails: loops, batches, and the two failures that are not bugs.
 *
 * <p>An {@link io.evenkeel.infra.async.Outage} is waited out, and a {@link io.evenkeel.infra.async.Refusal} is the
 * caller's to mend. Any other failure is blamed on the one request or message that caused it.
 */
@NullMarked
package io.evenkeel.infra.async;

import org.jspecify.annotations.NullMarked;
