package io.evenkeel.infra.broker;

import io.evenkeel.infra.async.ErrorKind;
import io.evenkeel.infra.async.Outage;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns what a broker's client throws into an {@link Outage} of the right kind.
 *
 * @param broker how errors name the broker
 * @param kindOfOne the kind that one exception shows by its type or reply code, or null if it shows none
 */
public record BrokerErrors(String broker, Function<Throwable, @Nullable ErrorKind> kindOfOne) {
    private static final int MAX_CAUSES = 8;

    public Outage outage(Throwable failure) {
        if (failure instanceof CompletionException && failure.getCause() != null) {
            return outage(failure.getCause());
        }
        return failure instanceof Outage outage ? outage : new Outage(kind(failure), broker + " failed", failure);
    }

    /** Clients wrap their exceptions, so this looks at the causes too. If none shows a kind, the broker gave no usable answer. */
    public ErrorKind kind(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .map(cause -> cause instanceof Outage outage ? outage.kind() : kindOfOne.apply(cause))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(ErrorKind.BROKER_UNREACHABLE);
    }
}
