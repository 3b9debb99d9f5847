package io.evenkeel.infra.broker;

import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;

/** Takes a subscription's messages a batch at a time: receive, handle, acknowledge, and only then receive again. */
public interface Receiver {
    int MAX_MESSAGES = 2_000;
    int MAX_BYTES = 2 << 20;
    Duration POLL = Duration.ofMillis(200);

    /** Handlers are idempotent, so a position that is stored late costs only repeats. */
    Duration COMMIT_INTERVAL = Duration.ofMillis(200);
    /** Waits up to {@link #POLL} for a batch within the bounds above. It may be empty. */
    Future<List<Delivery>> receive();

    /** Says that all that was received is dealt with. The broker may hear of it later, or never: then it comes again. */
    Future<Void> acknowledge();

    /** Completes once the broker has given this receiver its share of the messages. */
    Future<Void> joined();

    Future<Void> close();
}
