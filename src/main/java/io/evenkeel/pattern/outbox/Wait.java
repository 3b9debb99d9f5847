package io.evenkeel.pattern.outbox;

import java.time.Duration;

/** Why a row is parked. */
sealed interface Wait {
    /** An earlier row of its lane is parked. */
    record Behind() implements Wait {}

    /** Its topic is unavailable. That is not the message's fault, and spends no attempt. */
    record ForTopic() implements Wait {}

    /** Its key's part of the topic is unavailable. That spends no attempt either. */
    record ForKey(Duration delay) implements Wait {}

    /** It was refused, and will be tried again. */
    record Retry(Duration delay, String error) implements Wait {}

    /** It was refused too often, and waits for a person. */
    record Dead(String error) implements Wait {}
}
