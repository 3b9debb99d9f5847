package io.evenkeel.pattern.outbox;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.db.Sql;
import io.evenkeel.pattern.lease.Leases;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;

/**
 * Deletes the rows that the broker has, many batches at a time and while the next are being sent, so that no message waits for that commit.
 * Until then the scan leaves them out. If a sweep fails they are forgotten, and so sent again.
 */
final class Sweeper {
    private static final Duration INTERVAL = Duration.ofMillis(50);
    private static final int SWEEP_ROWS = 2_048;

    private final Outbox outbox;
    private final Leases leases;
    private RowIds waiting = RowIds.NONE;
    private RowIds leaving = RowIds.NONE;
    private Future<Void> sweep = succeededFuture();
    private long waitingSince;
    private boolean failing;

    Sweeper(Outbox outbox, Leases leases) {
        this.outbox = outbox;
        this.leases = leases;
    }

    /** After a sweep has failed it waits for the next, so that the poller backs off and does not send the same rows on and on. */
    Future<Void> add(List<OutboxRow> sent) {
        if (waiting.size() == 0) {
            waitingSince = System.nanoTime();
        }
        waiting = waiting.plus(RowIds.of(sent));
        return failing ? finish().onSuccess(ignored -> failing = false) : succeededFuture();
    }

    /** For when the database may be another now, where these ids may be other rows'. */
    void forget() {
        waiting = RowIds.NONE;
    }

    /** A condition for the rows that are still to be sent. */
    Sql unsent() {
        return leaving.plus(waiting).others(outbox);
    }

    /** Starts a sweep if one is due. It waits only for the one before, and only if the next is full, and fails if that one has. */
    Future<Void> keepUp() {
        if (waiting.size() < SWEEP_ROWS && !sweep.isComplete()) {
            return succeededFuture();
        }
        return lastSweep().onSuccess(ignored -> {
            if (waiting.size() >= SWEEP_ROWS || System.nanoTime() - waitingSince > INTERVAL.toNanos()) {
                start();
            }
        });
    }

    /** Completes once nothing is left to delete. Shards may change hands only then. */
    Future<Void> finish() {
        return lastSweep().onSuccess(ignored -> start()).compose(ignored -> lastSweep());
    }

    private void start() {
        if (waiting.size() > 0) {
            var rows = waiting;
            leaving = rows;
            waiting = RowIds.NONE;
            sweep = leases.whileHeld(transaction -> rows.deletions(outbox).forEach(transaction::write));
        }
    }

    private Future<Void> lastSweep() {
        return sweep.andThen(outcome -> {
            sweep = succeededFuture();
            leaving = RowIds.NONE;
            if (outcome.failed()) {
                failing = true;
                forget();
            }
        });
    }
}
