package io.evenkeel.pattern.deadletter;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A message that was given up on.
 *
 * @param source {@code outbox}, or the kind of verticle that could not handle it
 * @param waitingBehind later messages of its key that it holds up
 * @param payload as UTF-8 text, and {@code payloadBase64} byte for byte; a list has neither
 */
public record DeadLetter(
        String id,
        String source,
        String topic,
        String key,
        String error,
        int attempts,
        Instant failedAt,
        long waitingBehind,
        State state,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String payload,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String payloadBase64) {

    public enum State {
        DEAD,
        REPLAYING,
        DISCARDED
    }
}
