package io.evenkeel.pattern.outbox;

import java.time.Duration;

/**
 * A poller's pace.
 *
 * @param interval between two looks at an outbox that has long been empty
 * @param firstRetry before a refused message is tried again; it doubles each time
 */
public record Polling(Duration interval, Duration firstRetry) {
    /** The rest grows by a millisecond with each empty look, as rows tend to come in runs. */
    Duration restAfter(long idleLooks) {
        return Duration.ofMillis(Math.min(idleLooks, interval.toMillis()));
    }
}
