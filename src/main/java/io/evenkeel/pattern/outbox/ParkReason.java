package io.evenkeel.pattern.outbox;

import java.time.Duration;

/** Why a row is parked, which says when it is tried again. Only a key's first parked row, its head, has a reason other than {@link Behind}. */
public sealed interface ParkReason {
    ParkReason BEHIND = new Behind();
    ParkReason READY = new Ready();

    /** An earlier row of its key is parked. */
    record Behind() implements ParkReason {}

    /** Nothing is wrong with the row or its key. It is sent at its next turn, provided that its topic is available. */
    record Ready() implements ParkReason {}

    /** It has failed, and is tried again after the delay. */
    record Retry(Duration delay, int attempts) implements ParkReason {}

    /** It was refused too often, and is a dead letter. */
    record Dead(int attempts, String error) implements ParkReason {}
}
