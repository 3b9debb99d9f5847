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
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.ThreadingModel;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The verticles of a node. Each instance is deployed by itself, so that it can leave by itself. */
final class Deployments implements Instances {
    private static final Logger LOG = LoggerFactory.getLogger(Deployments.class);
    private static final int MAX_WAITING_CHANGES = 16;

    private record Instance(String id, OrderlyVerticle verticle) {}

    private final Vertx vertx;
    private final Map<Kind, List<Instance>> instances = new EnumMap<>(Kind.class);
    private final Map<Kind, Supplier<OrderlyVerticle>> factories = new ConcurrentHashMap<>();
    private final Map<Kind, Supplier<OrderlyVerticle>> companions = new ConcurrentHashMap<>();
    private final Map<Kind, String> deployedCompanions = new ConcurrentHashMap<>();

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
        kinds.forEach(kind -> instances.put(kind, new CopyOnWriteArrayList<>()));
    }

    /** Blocks until they are deployed. */
    void deploy(Kind kind, int count, Supplier<OrderlyVerticle> factory) {
        factories.put(kind, factory);
        resize(kind, count);
    }

    /** One such verticle is to run for as long as any of the kind does. */
    void accompany(Kind kind, Supplier<OrderlyVerticle> companion) {
        companions.put(kind, companion);
    }

    /** Completes once every verticle has taken up its work. */
    Future<Void> working() {
        return Futures.each(instances.values().stream().flatMap(List::stream).toList(), instance -> instance.verticle()
                        .working())
                .mapEmpty();
    }

    @Override
    public Map<String, Integer> counts() {
        return new TreeMap<>(instances.keySet().stream().collect(toMap(Kind::label, kind -> of(kind).size())));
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
        return shrink(kind, 0);
    }

    private Future<Void> change(Kind kind, int count) {
        if (frozen) {
            throw new Outage("The node is stopping");
        }
        if (kind == Kind.HTTP && count == 0) {
            throw Refusal.wrongState("The last http verticle stays, as nothing could start it again");
        }
        if (Kind.lackPublisher(each -> each == kind ? count : of(each).size())) {
            throw Refusal.wrongState("An outbox-poller needs a broker-publisher on its node");
        }
        if (count != of(kind).size()) {
            LOG.info("Scaling {} from {} to {}", kind.label(), of(kind).size(), count);
        }
        resize(kind, count);
        return succeededFuture();
    }

    private void resize(Kind kind, int count) {
        var options = new DeploymentOptions()
                .setThreadingModel(kind == Kind.OUTBOX_POLLER ? ThreadingModel.WORKER : ThreadingModel.EVENT_LOOP);
        while (of(kind).size() < count) {
            var verticle = requireNonNull(factories.get(kind)).get();
            of(kind).add(new Instance(vertx.deployVerticle(verticle, options).await(), verticle));
        }
        var companion = companions.get(kind);
        if (companion != null && count > 0 && !deployedCompanions.containsKey(kind)) {
            deployedCompanions.put(kind, vertx.deployVerticle(companion.get()).await());
        }
        var leaving = shrink(kind, count);
        // An http verticle waits for its answers, and this call's may be one of them.
        if (kind != Kind.HTTP) {
            Futures.within(Node.STOP_TIMEOUT, "A verticle that is still finishing its work", leaving)
                    .await();
        }
    }

    private synchronized Future<Void> shrink(Kind kind, int count) {
        var all = of(kind);
        var leaving = List.copyOf(all.subList(Math.min(count, all.size()), all.size()));
        all.removeAll(leaving);
        var companion = count == 0 ? deployedCompanions.remove(kind) : null;
        return (companion == null ? Future.<Void>succeededFuture() : vertx.undeploy(companion))
                .transform(ignored -> Future.join(leaving.stream()
                        .map(instance -> vertx.undeploy(instance.id()))
                        .toList()))
                .mapEmpty();
    }

    private List<Instance> of(Kind kind) {
        return instances.getOrDefault(kind, new ArrayList<>());
    }
}
