package io.evenkeel.infra.db;

import static io.vertx.core.Future.failedFuture;

import io.evenkeel.infra.async.ErrorKind;
import io.evenkeel.infra.async.Outage;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.function.Supplier;

/** Another transaction got there first. Starting again, on what it has committed, will do. */
public final class Contention extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MAX_ATTEMPTS = 20;
    /** Long enough to outlast the locks of a frozen node. */
    private static final Duration RETRY_FOR = Duration.ofSeconds(11);

    public Contention(String message) {
        super(message, null, false, false);
    }

    /** Runs {@code work} again each time it loses a race. If it keeps losing, that is an outage. */
    public static <T> Future<T> retrying(Supplier<Future<T>> work) {
        return retrying(work, 1, System.nanoTime());
    }

    private static <T> Future<T> retrying(Supplier<Future<T>> work, int attempt, long started) {
        return work.get().recover(failure -> {
            if (!(failure instanceof Contention)) {
                return failedFuture(failure);
            }
            return attempt < MAX_ATTEMPTS && System.nanoTime() - started < RETRY_FOR.toNanos()
                    ? retrying(work, attempt + 1, started)
                    : failedFuture(new Outage(
                            ErrorKind.DATABASE_FAILED, "Other transactions keep getting in the way", failure));
        });
    }
}
