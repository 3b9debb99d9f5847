/** Idempotency keys: a request is recorded in the transaction of its effect, so that a repeat finds it and has none. */
@NullMarked
package io.evenkeel.pattern.idempotency;

import org.jspecify.annotations.NullMarked;
