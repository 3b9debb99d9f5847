package io.evenkeel.app.node;

import io.evenkeel.app.config.Kind;
import io.evenkeel.app.config.Settings;
import io.evenkeel.app.http.HttpVerticle;
import io.evenkeel.infra.async.Futures;
import io.evenkeel.infra.async.Loop;
import io.evenkeel.infra.async.Shutdown;
import io.evenkeel.infra.async.Troubles;
import io.evenkeel.infra.broker.Broker;
import io.evenkeel.infra.bus.ByReference;
import io.evenkeel.infra.db.Migrations;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node of the shop. Starting and closing block; in between, all work is done by its verticles. */
public final class Node implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);
    private static final Duration DECLARE_INTERVAL = Duration.ofSeconds(2);
    /** How long requests get to finish before those that only wait for an order are answered with it as it is. */
    private static final Duration DRAIN = Duration.ofSeconds(1);

    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(15);

    private final Settings settings;
    private final Vertx vertx = Vertx.vertx(new VertxOptions()
            .setFileSystemOptions(new io.vertx.core.file.FileSystemOptions().setClassPathResolvingEnabled(false)));
    private final Troubles troubles = new Troubles();
    private final Servers servers = new Servers();
    private final Deployments deployments = new Deployments(vertx);
    /** What stops before the other verticles, and what stops after them. */
    private final Shutdown first = new Shutdown();

    private final Shutdown last = new Shutdown();
    private final AtomicBoolean serving = new AtomicBoolean();
    private final AtomicInteger port = new AtomicInteger();

    private Node(Settings settings) {
        this.settings = settings;
        ByReference.install(vertx);
    }

    /** Returns once the node takes orders, which it does even while its broker is away. */
    public static Node start(Settings settings) throws IOException, InterruptedException {
        var node = new Node(settings);
        try {
            node.open();
            return node;
        } catch (Exception e) {
            node.close();
            throw e;
        }
    }

    /** Completes once an order would settle, as far as this node's verticles have a part in that. */
    public Future<Void> working() {
        return deployments.working();
    }

    /** Where the API is, if this node has one. */
    public Optional<String> url() {
        var host = settings.host().contains(":") && !settings.host().startsWith("[")
                ? "[" + settings.host() + "]"
                : settings.host();
        return port.get() == 0 ? Optional.empty() : Optional.of("http://" + host + ":" + port.get());
    }

    /** Fails readiness, finishes what is in flight, and releases the leases. */
    @Override
    public void close() {
        serving.set(false);
        var http = deployments.undeploy(Kind.HTTP);
        http.timeout(DRAIN.toMillis(), TimeUnit.MILLISECONDS).otherwiseEmpty().await();
        finish("The reconciler", first.run());
        var kinds = new ArrayList<>(List.of(Kind.values()));
        Collections.reverse(kinds);
        kinds.forEach(kind -> finish(kind.label(), deployments.undeploy(kind)));
        finish("http", http);
        finish("The broker's client", last.run());
        finish("Vert.x", vertx.close());
        servers.close();
    }

    private void open() throws IOException, InterruptedException {
        var urls = servers.start(settings);
        var shop = new Shop(settings, urls.databases(), troubles);
        var broker =
                last.add(Brokers.connect(vertx, settings.broker(), urls.broker(), shop.brokerSetup()), Broker::close);

        // First, so that a port in use is found at once, and liveness answers while the databases are waited for.
        var operations = shop.operations(vertx, broker, deployments::counts, serving::get);
        deployments.deploy(
                Kind.HTTP, settings.instancesOf(Kind.HTTP), () -> new HttpVerticle(settings, operations, port::set));
        for (var service : shop.servicesInUse()) {
            Migrations.run(vertx, shop.database(service), service.migrations(), settings.startPatience());
        }
        // Again and again, as a broker may come back empty.
        last.add(
                new Loop(vertx.getOrCreateContext(), troubles, "broker", () -> broker.declare()
                                .map(DECLARE_INTERVAL))
                        .start(),
                Loop::stop);
        shop.verticles(broker)
                .forEach((kind, verticles) -> deployments.deploy(kind, settings.instancesOf(kind), verticles));
        shop.reconciler(broker)
                .ifPresent(verticle -> first.add(vertx.deployVerticle(verticle).await(), vertx::undeploy));
        if (settings.sampleData()) {
            SampleData.add(vertx).await();
        }
        serving.set(true);
    }

    private static void finish(String what, Future<Void> stopping) {
        Futures.within(STOP_TIMEOUT, "It", stopping)
                .onFailure(failure -> LOG.warn("{} did not stop cleanly: {}", what, Troubles.describe(failure)))
                .otherwiseEmpty()
                .await();
    }
}
