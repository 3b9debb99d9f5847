/**
 * Dead letters: messages that failed by their own fault, kept until someone replays or discards them.
 * The outbox and each consumer keep their own; this package shows them all as one list.
 */
@NullMarked
package io.evenkeel.pattern.deadletter;

import org.jspecify.annotations.NullMarked;
