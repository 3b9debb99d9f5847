package io.evenkeel.pattern.outbox;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.Outage;
import io.evenkeel.infra.async.Troubles;
import io.evenkeel.infra.data.Times;
import io.evenkeel.infra.db.Database;
import io.evenkeel.pattern.lease.Leases;
import io.micrometer.core.instrument.Timer;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Takes one batch at a time from the leased shards to the broker. No lock is held while it sends, and a row has no
 * "sending" state: whatever a crash interrupts is still in the outbox, and is sent again.
 */
final class Poller {
    private static final Duration RELEASE_INTERVAL = Duration.ofMillis(100);
    private static final Duration STALL = Duration.ofSeconds(5);

    private final Outbox outbox;
    private final Polling polling;
    private final Leases leases;
    private final Scanner scanner;
    private final Parking parking;
    private final TopicHealth topics;
    private final Waves waves;
    private final Sweeper sweeper;
    private final Timer delivered;
    private long nextRelease = System.nanoTime();
    private long lastProgress = System.nanoTime();
    private boolean anyParked;
    private long idleLooks;
    private boolean pacing;

    Poller(
            Database database,
            Outbox outbox,
            Polling polling,
            Leases leases,
            Troubles troubles,
            Timer delivered,
            Waves waves) {
        this.outbox = outbox;
        this.delivered = delivered;
        this.polling = polling;
        this.leases = leases;
        this.scanner = new Scanner(database, outbox);
        this.parking = new Parking(database, outbox);
        this.topics = new TopicHealth(troubles);
        this.sweeper = new Sweeper(outbox, leases);
        this.waves = waves;
    }

    /** One batch, to be run in a {@link Loop}. */
    Future<Duration> step() {
        return leases.areChanging()
                ? sweeper.finish().compose(ignored -> look(leases.use()))
                : sweeper.keepUp().compose(ignored -> look(leases.inUse()));
    }

    /** Whether a writer's nudge should cut the rest short. */
    boolean takesNudges() {
        return !pacing;
    }

    /** Deletes what has been sent. Call it after the last step. */
    Future<Void> finish() {
        return sweeper.finish();
    }

    private Future<Duration> look(Set<Integer> shards) {
        if (shards.isEmpty()) {
            return succeededFuture(polling.interval());
        }
        if (polling.restAfter(idleLooks).equals(polling.interval())) {
            return scanner.hasWork(shards).compose(any -> any ? batch(shards) : succeededFuture(polling.interval()));
        }
        return batch(shards);
    }

    private Future<Duration> batch(Set<Integer> shards) {
        return releaseParked(shards)
                .compose(ignored -> scanner.scan(shards, sweeper.unsent()))
                .onFailure(ignored -> sweeper.forget())
                .compose(batch -> {
                    anyParked = batch.anyParked();
                    pacing = false;
                    if (batch.rows().isEmpty()) {
                        return succeededFuture(polling.restAfter(++idleLooks));
                    }
                    if (idleLooks > 0) {
                        lastProgress = System.nanoTime();
                    }
                    idleLooks = 0;

                    var rest = batch.full()
                            ? Duration.ZERO
                            : polling.restAfterRows(batch.rows().size());
                    pacing = !rest.isZero();
                    return deliver(batch.rows()).map(done -> done < batch.rows().size() ? Duration.ZERO : rest);
                });
    }

    private Future<Void> releaseParked(Set<Integer> shards) {
        if (!anyParked || System.nanoTime() - nextRelease < 0) {
            return succeededFuture();
        }
        return parking.due(shards, topics::isAway).compose(due -> {
            if (due.isEmpty()) {
                nextRelease = System.nanoTime() + RELEASE_INTERVAL.toNanos();
                return succeededFuture();
            }
            return leases.whileHeld(transaction -> parking.release(transaction, due));
        });
    }

    /** Returns how many of the rows have left the outbox. */
    private Future<Integer> deliver(List<OutboxRow> rows) {
        return (anyParked ? parking.firstParked(rows) : succeededFuture(Map.<Lane, Long>of()))
                .map(firstParked -> new Settlement(rows, firstParked, topics::isAway, polling.firstRetry()))
                .compose(settlement -> waves.send(settlement.sendable()).compose(ignored -> settle(settlement)));
    }

    private Future<Integer> settle(Settlement settlement) {
        settlement.conclude();
        topics.observe(settlement.sendable());
        long now = Times.micros(Times.now());
        settlement
                .sent()
                .forEach(row ->
                        delivered.record(Math.max(0, now - Times.micros(row.createdAt())), TimeUnit.MICROSECONDS));
        var leaving = settlement.leaving();
        scanner.adjustTo(leaving.size());
        if (leaving.isEmpty()) {
            // Perhaps it is only this node that cannot reach the broker.
            if (System.nanoTime() - lastProgress > STALL.toNanos()) {
                leases.standAside();
            }
            return failedFuture(new Outage(settlement.sendable().get(0).last().error()));
        }
        lastProgress = System.nanoTime();
        if (settlement.parked().isEmpty() && settlement.unblocked().isEmpty()) {
            return sweeper.add(leaving).map(leaving.size());
        }
        return leases.whileHeld(transaction -> {
                    settlement.parked().forEach((wait, rows) -> parking.park(transaction, wait, rows));
                    RowIds.of(leaving).deletions(outbox).forEach(transaction::write);
                    parking.unblock(transaction, settlement.unblocked());
                })
                .map(leaving.size());
    }
}
