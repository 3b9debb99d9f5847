package io.evenkeel.shop.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Instant;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A transfer.
 *
 * @param terms null if it was cancelled before it was tried
 * @param expiresAt set only while it is held and can expire
 */
public record Transfer(
        String id,
        @JsonUnwrapped @Nullable Terms terms,
        Status status,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Instant expiresAt,
        long version) {
    /** What the ids of the transfers that pay orders start with. Only their orders may change them. */
    public static final String OF_ORDER = "order:";

    public enum Status {
        HELD,
        POSTED,
        CANCELLED,
        EXPIRED,
        REVERSED
    }

    /** What was asked for. A hold with no timeout never expires. */
    public record Terms(
            String from,
            String to,
            long amount,
            boolean hold,
            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long timeoutSeconds) {}

    /** The accounts that a change to it may touch. */
    Stream<String> accounts() {
        return terms == null ? Stream.empty() : Stream.of(terms.from(), terms.to());
    }
}
