package io.evenkeel.pattern.outbox;

import io.evenkeel.infra.async.OrderlyVerticle;
import io.evenkeel.infra.async.Troubles;
import io.evenkeel.infra.db.Database;
import io.evenkeel.infra.db.DatabaseUrl;
import io.evenkeel.infra.metrics.Meters;
import io.evenkeel.infra.metrics.Metric;
import io.evenkeel.pattern.lease.Leases;
import io.vertx.core.Future;
import java.time.Duration;

/** Runs one poller, as a worker with a pool of its own, so that no backlog can starve the API. */
public final class PollerVerticle extends OrderlyVerticle {
    public static final String KIND = "outbox-poller";
    public static final Metric DELIVERED =
            Metric.ofNode("outbox.delivery", "Time from a row's insert until the broker has acknowledged it");
    /** For the batch, the sweep, the leases and the purge. */
    private static final int CONNECTIONS = 4;

    private static final Duration PURGE_INTERVAL = Duration.ofSeconds(10);

    private final DatabaseUrl url;
    private final Outbox outbox;
    private final Polling polling;
    private final String node;
    private final Troubles troubles;
    private final Meters meters;

    public PollerVerticle(
            DatabaseUrl url, Outbox outbox, Polling polling, String node, Troubles troubles, Meters meters) {
        this.meters = meters;
        this.url = url;
        this.outbox = outbox;
        this.polling = polling;
        this.node = node;
        this.troubles = troubles;
    }

    @Override
    public Future<?> start() {
        var database = shutdown.add(new Database(vertx, url, CONNECTIONS), Database::close);
        var leases = shutdown.add(new Leases(database, outbox.table(), Outbox.SHARDS, node), Leases::release);
        var poller = new Poller(
                database,
                outbox,
                polling,
                leases,
                troubles,
                meters.timer(DELIVERED),
                new Waves(
                        messages -> PublisherVerticle.PUBLISH.ask(vertx, messages),
                        messages -> PublisherVerticle.PUBLISH_IN_ORDER.ask(vertx, messages),
                        leases::mayHold));
        loop(troubles, KIND + " leases", leases::beat);
        loop(troubles, KIND + " purge", () -> outbox.deadLetters(database)
                .purge()
                .map(PURGE_INTERVAL));
        shutdown.add(poller, Poller::finish);
        var batches = loop(troubles, KIND, poller::step);
        worksOnce(leases.settled());
        return vertx.eventBus()
                .localConsumer(Outbox.NUDGE, nudge -> {
                    if (poller.takesNudges()) {
                        batches.wake();
                    }
                })
                .completion();
    }
}
