package io.evenkeel.pattern.outbox;

import java.time.Duration;

/**
 * A poller's pace.
 *
 * @param interval the longest rest, as between two polls of an outbox that has long been empty
 * @param firstRetry before a refused message is tried again; it doubles each time
 */
public record Polling(Duration interval, Duration firstRetry) {
    private static final int ROWS_FOR_A_MILLISECOND = 12;
    private static final int LONGEST_PACE_MILLIS = 50;
    private static final int POLLS_FOR_A_MILLISECOND = 3;

    /** The rest grows slowly with each empty poll, as rows tend to come in bursts. */
    Duration restAfter(long emptyPolls) {
        return rest((emptyPolls + POLLS_FOR_A_MILLISECOND - 1) / POLLS_FOR_A_MILLISECOND);
    }

    /**
     * After a batch that took all there was. Each batch costs a scan here and a commit in every consumer, so the busier the
     * outbox, the longer it is left to gather rows. Batches stay too small for any rest at 2,000 rows a second, and from 12,000 on they earn the longest.
     */
    Duration restAfterRows(int rows) {
        return rest(Math.min(rows / ROWS_FOR_A_MILLISECOND, LONGEST_PACE_MILLIS));
    }

    private Duration rest(long millis) {
        return Duration.ofMillis(Math.min(millis, interval.toMillis()));
    }
}
