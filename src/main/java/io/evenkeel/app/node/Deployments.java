package io.evenkeel.app.node;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.evenkeel.app.config.Kind;
import io.evenkeel.app.operations.Instances;
import io.evenkeel.infra.async.Futures;
import io.evenkeel.infra.async.OrderlyVerticle;
import io.evenkeel.infra.async.Outage;
import io.evenkeel.infra.async.Refusal;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The verticles of a node, and the changes to their numbers. */
final class Deployments implements Instances {
    private static final Logger LOG = LoggerFactory.getLogger(Deployments.class);
    private static final int MAX_WAITING_CHANGES = 16;

    private final Vertx vertx;
    private final Set<Kind> kinds;
    private final Map<Kind, Crew> crews = new ConcurrentHashMap<>();

    /** One change at a time, and not on a verticle's thread, as what a verticle deploys is stopped with it. */
    private final ExecutorService changes = new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MAX_WAITING_CHANGES),
            task -> new Thread(task, "scaling"));

    private volatile boolean frozen;

    Deployments(Vertx vertx, Set<Kind> kinds) {
        this.vertx = vertx;
        this.kinds = kinds;
    }

    /** Blocks until they are deployed. */
    void deploy(
            Kind kind, int count, Supplier<OrderlyVerticle> factory, Optional<Supplier<OrderlyVerticle>> companion) {
        var crew = new Crew(vertx, kind, factory, companion);
        crews.put(kind, crew);
        crew.resize(count);
    }

    /** Completes once every verticle has taken up its work. */
    Future<Void> working() {
        return Futures.each(crews.values(), Crew::working).mapEmpty();
    }

    @Override
    public Map<String, Integer> counts() {
        return new TreeMap<>(kinds.stream().collect(toMap(Kind::label, this::size)));
    }

    @Override
    public Future<Void> scale(Kind kind, int count) {
        try {
            var change = CompletableFuture.supplyAsync(() -> Futures.attempt(() -> change(kind, count)), changes);
            return Future.fromCompletionStage(change, vertx.getOrCreateContext())
                    .compose(Function.identity());
        } catch (RejectedExecutionException e) {
            return failedFuture(new Outage("The node is stopping, or too many changes are waiting"));
        }
    }

    /** Takes no more changes, and waits for the one in hand. */
    void freeze() {
        frozen = true;
        changes.shutdown();
        try {
            var unused = changes.awaitTermination(Node.STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Stops all of a kind. */
    Future<Void> undeploy(Kind kind) {
        var crew = crews.get(kind);
        return crew == null ? succeededFuture() : crew.shrink(0);
    }

    private Future<Void> change(Kind kind, int count) {
        if (frozen) {
            throw new Outage("The node is stopping");
        }
        if (kind == Kind.HTTP && count == 0) {
            throw Refusal.wrongState("The last http verticle stays, as nothing could start it again");
        }
        if (Kind.lackPublisher(each -> each == kind ? count : size(each))) {
            throw Refusal.wrongState("An outbox-poller needs a broker-publisher on its node");
        }
        if (count != size(kind)) {
            LOG.info("Scaling {} from {} to {}", kind.label(), size(kind), count);
        }
        requireNonNull(crews.get(kind)).resize(count);
        return succeededFuture();
    }

    /** None while the node has yet to deploy the kind. */
    private int size(Kind kind) {
        var crew = crews.get(kind);
        return crew == null ? 0 : crew.size();
    }
}
