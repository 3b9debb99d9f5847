package io.evenkeel.app.operations;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.Futures;
import io.evenkeel.infra.async.OrderlyVerticle;
import io.evenkeel.infra.db.Database;
import io.vertx.core.Future;
import java.time.Duration;

/** Reads this node's meters once a second, and exchanges them with the other nodes through the database. */
public final class PulseVerticle extends OrderlyVerticle {
    private static final Duration BEAT = Duration.ofSeconds(1);
    private static final Duration PURGE_INTERVAL = Duration.ofMinutes(1);
    private static final Duration GOODBYE = Duration.ofSeconds(1);

    private final Operations.Sources sources;
    private Work total = Work.NONE;
    private Work lastSecond = Work.NONE;
    private long readAt = System.nanoTime();
    private long purgedAt = System.nanoTime();

    public PulseVerticle(Operations.Sources sources) {
        this.sources = sources;
    }

    @Override
    public Future<?> start() {
        var table = shutdown.add(
                new NodeTable(
                        shutdown.add(new Database(vertx, sources.outboxDatabase(), 1), Database::close),
                        sources.outbox()),
                open -> Futures.within(GOODBYE, "The database", open.leave()));
        // On a timer of its own, so that the charts go on while the database is away.
        vertx.setPeriodic(BEAT.toMillis(), ignored -> read());
        loop(sources.troubles(), "node list", () -> exchange(table).map(BEAT));
        return succeededFuture();
    }

    private void read() {
        long now = System.nanoTime();
        var soFar = Work.soFar(sources.meters(), sources.consumers());
        lastSecond = soFar.since(total, (now - readAt) / 1e9);
        total = soFar;
        readAt = now;
        sources.cluster().tick(lastSecond);
    }

    private Future<Void> exchange(NodeTable table) {
        return table.exchange(new NodeTable.Beat(sources.cluster().own(), lastSecond))
                .compose(others -> {
                    sources.cluster().hear(others);
                    if (System.nanoTime() - purgedAt < PURGE_INTERVAL.toNanos()) {
                        return succeededFuture();
                    }
                    purgedAt = System.nanoTime();
                    return table.purge();
                });
    }
}
