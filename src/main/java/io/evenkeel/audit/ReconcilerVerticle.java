package io.evenkeel.audit;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.Loop;
import io.evenkeel.infra.async.Shutdown;
import io.evenkeel.infra.async.Troubles;
import io.evenkeel.infra.broker.Broker;
import io.evenkeel.pattern.lease.Leases;
import io.evenkeel.shop.order.OrderVerticle;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs on every node that has an order verticle, and reconciles on the one that holds the lease. */
public final class ReconcilerVerticle extends VerticleBase {
    private static final Logger LOG = LoggerFactory.getLogger(ReconcilerVerticle.class);
    private static final String NAME = "reconciler";
    private static final Duration NOTICE_INTERVAL = Duration.ofMinutes(1);

    private final Landscape landscape;
    private final Broker broker;
    private final Duration grace;
    private final String node;
    private final Troubles troubles;
    private final Shutdown shutdown = new Shutdown();
    private long nextNotice = System.nanoTime();

    public ReconcilerVerticle(Landscape landscape, Broker broker, Duration grace, String node, Troubles troubles) {
        this.landscape = landscape;
        this.broker = broker;
        this.grace = grace;
        this.node = node;
        this.troubles = troubles;
    }

    @Override
    public Future<?> start() {
        var services = shutdown.add(new Services(vertx, landscape), Services::close);
        var leases = shutdown.add(new Leases(services.orders(), NAME, 1, node), Leases::release);
        var reconciler = new Reconciler(
                services, new Pipeline(services.orders(), broker, landscape), leases, grace, this::announce);
        shutdown.add(new Loop(context, troubles, NAME + " lease", leases::beat).start(), Loop::stop);
        shutdown.add(new Loop(context, troubles, NAME, reconciler::step).start(), Loop::stop);
        return succeededFuture();
    }

    @Override
    public Future<?> stop() {
        return shutdown.run();
    }

    private Future<Void> announce(List<String> orders) {
        if (System.nanoTime() - nextNotice >= 0) {
            nextNotice = System.nanoTime() + NOTICE_INTERVAL.toNanos();
            LOG.warn(
                    "Messages were lost on the way. Announcing {} orders again, {} among them",
                    orders.size(),
                    orders.get(0));
        }
        return OrderVerticle.ANNOUNCE.ask(vertx, orders);
    }
}
