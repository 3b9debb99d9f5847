package io.evenkeel.app.node;

import static java.util.stream.Collectors.toMap;

import io.evenkeel.app.config.Kind;
import io.evenkeel.infra.async.Futures;
import io.evenkeel.infra.async.OrderlyVerticle;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.ThreadingModel;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** The verticles of a node, each instance deployed by itself. */
final class Deployments {
    private record Instance(String id, OrderlyVerticle verticle) {}

    private final Vertx vertx;
    private final Set<Kind> kinds;
    private final Map<Kind, List<Instance>> instances = new ConcurrentHashMap<>();

    Deployments(Vertx vertx, Set<Kind> kinds) {
        this.kinds = kinds;
        this.vertx = vertx;
    }

    /** Blocks until they are deployed. */
    void deploy(Kind kind, int count, Supplier<OrderlyVerticle> verticles) {
        var options = new DeploymentOptions()
                .setThreadingModel(kind == Kind.OUTBOX_POLLER ? ThreadingModel.WORKER : ThreadingModel.EVENT_LOOP);
        for (int i = 0; i < count; i++) {
            var verticle = verticles.get();
            var id = vertx.deployVerticle(verticle, options).await();
            instances
                    .computeIfAbsent(kind, ignored -> new CopyOnWriteArrayList<>())
                    .add(new Instance(id, verticle));
        }
    }

    /** Completes once every verticle has taken up its work. */
    Future<Void> working() {
        return Futures.each(instances.values().stream().flatMap(List::stream).toList(), instance -> instance.verticle()
                        .working())
                .mapEmpty();
    }

    Map<String, Integer> counts() {
        return new TreeMap<>(kinds.stream().collect(toMap(Kind::label, kind -> of(kind).size())));
    }

    Future<Void> undeploy(Kind kind) {
        var leaving = of(kind);
        instances.remove(kind);
        return Future.join(leaving.stream()
                        .map(instance -> vertx.undeploy(instance.id()))
                        .toList())
                .mapEmpty();
    }

    private List<Instance> of(Kind kind) {
        return instances.getOrDefault(kind, List.of());
    }
}
