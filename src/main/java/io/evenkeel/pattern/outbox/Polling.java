package io.evenkeel.pattern.outbox;

import java.time.Duration;

/**
 * A poller's pace.
 *
 * @param interval the longest rest, as between two looks at an outbox that has long been empty
 * @param firstRetry before a refused message is tried again; it doubles each time
 */
public record Polling(Duration interval, Duration firstRetry) {
    private static final int ROWS_FOR_A_MILLISECOND = 12;
    private static final int LOOKS_FOR_A_MILLISECOND = 3;
    /** The rest grows slowly with the empty looks, as rows tend to come in runs. */
    Duration restAfter(long idleLooks) {
        return rest((idleLooks + LOOKS_FOR_A_MILLISECOND - 1) / LOOKS_FOR_A_MILLISECOND);
    }

    /**
     * After a batch that took all there was. Each batch costs a scan here and a commit in every consumer, so the busier the outbox, the longer it is left to
     * gather rows. That takes hold at about 10,000 rows a second; below it a rest shrinks with each batch.
     */
    Duration restAfterRows(int rows) {
        return rest(rows / ROWS_FOR_A_MILLISECOND);
    }

    private Duration rest(long millis) {
        return Duration.ofMillis(Math.min(millis, interval.toMillis()));
    }
}
