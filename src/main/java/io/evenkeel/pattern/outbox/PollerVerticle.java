package io.evenkeel.pattern.outbox;

import io.evenkeel.infra.async.Loop;
import io.evenkeel.infra.async.Shutdown;
import io.evenkeel.infra.async.Starting;
import io.evenkeel.infra.async.Troubles;
import io.evenkeel.infra.db.Database;
import io.evenkeel.infra.db.DatabaseUrl;
import io.evenkeel.pattern.lease.Leases;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.VerticleBase;
import java.time.Duration;
import java.util.function.Supplier;

/** Runs one poller, as a worker with a pool of its own, so that no backlog can starve the API. */
public final class PollerVerticle extends VerticleBase implements Starting {
    public static final String KIND = "outbox-poller";
    /** For the batch, the leases and the purge. */
    private static final int CONNECTIONS = 3;

    private static final Duration PURGE_INTERVAL = Duration.ofSeconds(10);

    private final DatabaseUrl url;
    private final Outbox outbox;
    private final Polling polling;
    private final String node;
    private final Troubles troubles;
    private final Promise<Void> working = Promise.promise();
    private final Shutdown shutdown = new Shutdown();

    public PollerVerticle(DatabaseUrl url, Outbox outbox, Polling polling, String node, Troubles troubles) {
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
                messages -> PublisherVerticle.PUBLISH.ask(vertx, messages));
        loop(KIND + " leases", leases::beat);
        loop(KIND + " purge", () -> outbox.deadLetters(database).purge().map(PURGE_INTERVAL));
        var batches = loop(KIND, poller::step);
        leases.settled().onComplete(working);
        return vertx.eventBus()
                .localConsumer(Outbox.NUDGE, nudge -> batches.wake())
                .completion();
    }

    @Override
    public Future<Void> working() {
        return working.future();
    }

    @Override
    public Future<?> stop() {
        return shutdown.run();
    }

    private Loop loop(String subject, Supplier<Future<Duration>> step) {
        return shutdown.add(new Loop(context, troubles, subject, step).start(), Loop::stop);
    }
}
