package io.evenkeel.app.node;

import static java.util.Objects.requireNonNull;

import io.evenkeel.app.config.Kind;
import io.evenkeel.app.config.Service;
import io.evenkeel.app.config.Settings;
import io.evenkeel.app.operations.Operations;
import io.evenkeel.infra.async.Troubles;
import io.evenkeel.infra.broker.Broker;
import io.evenkeel.infra.broker.Subscription;
import io.evenkeel.infra.db.DatabaseUrl;
import io.evenkeel.pattern.outbox.PollerVerticle;
import io.evenkeel.pattern.outbox.PublisherVerticle;
import io.evenkeel.shop.messages.Topics;
import io.evenkeel.shop.messages.Wiring;
import io.evenkeel.shop.order.OrderVerticle;
import io.evenkeel.shop.order.strategy.OutboxStrategy;
import io.evenkeel.shop.points.PointsVerticle;
import io.evenkeel.shop.stock.StockVerticle;
import io.vertx.core.VerticleBase;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/** Which verticles, databases and subscriptions make up the shop. */
record Shop(Settings settings, Map<Service, DatabaseUrl> databases, Broker broker, Troubles troubles) {
    /** Each service's verticle, and what it reads. */
    private record Part(Service service, Kind kind, Function<Topics, Subscription> subscription) {}

    private static final List<Part> PARTS = List.of(
            new Part(Service.ORDERS, Kind.ORDER, Topics::forOrders),
            new Part(Service.STOCK, Kind.STOCK_CONSUMER, Topics::forStock),
            new Part(Service.POINTS, Kind.POINTS_CONSUMER, Topics::forPoints));

    DatabaseUrl database(Service service) {
        return requireNonNull(databases.get(service));
    }

    /** A node waits for, and migrates, only the databases that its verticles use. The operations routes use them all. */
    List<Service> servicesInUse() {
        return PARTS.stream()
                .filter(part -> runs(part.kind())
                        || runs(Kind.HTTP)
                        || (part.service() == Service.ORDERS && runs(Kind.OUTBOX_POLLER)))
                .map(Part::service)
                .toList();
    }

    List<Subscription> subscriptions() {
        return PARTS.stream().map(part -> part.subscription().apply(topics())).toList();
    }

    /** All but http, in the order they start in. */
    Map<Kind, Supplier<VerticleBase>> verticles() {
        var verticles = new EnumMap<Kind, Supplier<VerticleBase>>(Kind.class);
        var node = NodeName.get();
        verticles.put(Kind.BROKER_PUBLISHER, () -> new PublisherVerticle(broker));
        verticles.put(
                Kind.OUTBOX_POLLER,
                () -> new PollerVerticle(
                        database(Service.ORDERS), OrderVerticle.OUTBOX, settings.polling(), node, troubles));
        verticles.put(Kind.POINTS_CONSUMER, () -> new PointsVerticle(wiring(Service.POINTS)));
        verticles.put(Kind.STOCK_CONSUMER, () -> new StockVerticle(wiring(Service.STOCK)));
        verticles.put(Kind.ORDER, () -> new OrderVerticle(wiring(Service.ORDERS), OutboxStrategy::new));
        return verticles;
    }

    Operations.Sources operations(Supplier<Map<String, Integer>> instances, BooleanSupplier serving) {
        var consumers = PARTS.stream()
                .map(part -> new Operations.Reader(
                        part.kind().label(), part.subscription().apply(topics()), database(part.service())))
                .toList();
        return new Operations.Sources(
                settings,
                database(Service.ORDERS),
                OrderVerticle.OUTBOX,
                consumers,
                broker,
                troubles,
                instances,
                serving);
    }

    private boolean runs(Kind kind) {
        return settings.instancesOf(kind) > 0;
    }

    private Topics topics() {
        return new Topics(settings.namespace());
    }

    private Wiring wiring(Service service) {
        return new Wiring(database(service), broker, topics(), troubles);
    }
}
