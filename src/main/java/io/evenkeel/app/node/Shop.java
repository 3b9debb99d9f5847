package io.evenkeel.app.node;

import static java.util.Objects.requireNonNull;

import io.evenkeel.app.config.Kind;
import io.evenkeel.app.config.Service;
import io.evenkeel.app.config.Settings;
import io.evenkeel.app.operations.Operations;
import io.evenkeel.audit.Audit;
import io.evenkeel.audit.Landscape;
import io.evenkeel.audit.ReconcilerVerticle;
import io.evenkeel.infra.async.Troubles;
import io.evenkeel.infra.broker.Broker;
import io.evenkeel.infra.broker.Subscription;
import io.evenkeel.infra.db.DatabaseUrl;
import io.evenkeel.pattern.outbox.PollerVerticle;
import io.evenkeel.pattern.outbox.PublisherVerticle;
import io.evenkeel.shop.ledger.LedgerBooks;
import io.evenkeel.shop.ledger.LedgerVerticle;
import io.evenkeel.shop.messages.Topics;
import io.evenkeel.shop.messages.Wiring;
import io.evenkeel.shop.order.OrderVerticle;
import io.evenkeel.shop.order.Strategy;
import io.evenkeel.shop.order.strategy.EventSourcingStrategy;
import io.evenkeel.shop.order.strategy.OutboxStrategy;
import io.evenkeel.shop.order.strategy.TransactionalStrategy;
import io.evenkeel.shop.points.PointsBooks;
import io.evenkeel.shop.points.PointsVerticle;
import io.evenkeel.shop.stock.StockBooks;
import io.evenkeel.shop.stock.StockVerticle;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/** Which verticles, databases and subscriptions make up the shop. */
record Shop(Settings settings, Map<Service, DatabaseUrl> databases, Troubles troubles) {
    /** Each service's verticle, and what it reads. */
    private record Part(Service service, Kind kind, Function<Topics, Subscription> subscription) {}

    private static final List<Part> PARTS = List.of(
            new Part(Service.ORDERS, Kind.ORDER, Topics::forOrders),
            new Part(Service.STOCK, Kind.STOCK_CONSUMER, Topics::forStock),
            new Part(Service.POINTS, Kind.POINTS_CONSUMER, Topics::forPoints),
            new Part(Service.LEDGER, Kind.LEDGER, Topics::forLedger));

    DatabaseUrl database(Service service) {
        return requireNonNull(databases.get(service));
    }

    /** A node waits for, and migrates, only the databases that its verticles use. The operations routes and the reconciler use them all. */
    List<Service> servicesInUse() {
        return PARTS.stream()
                .filter(part -> runs(part.kind())
                        || runs(Kind.HTTP)
                        || runs(Kind.ORDER)
                        || (part.service() == Service.ORDERS && runs(Kind.OUTBOX_POLLER)))
                .map(Part::service)
                .toList();
    }

    Broker.Setup brokerSetup() {
        return new Broker.Setup(
                "/" + settings.namespace(),
                PARTS.stream().map(part -> part.subscription().apply(topics())).toList(),
                settings.broker().partitions());
    }

    /** All but http, in the order they start in. Pollers run under every strategy, as an earlier one may have left a backlog. */
    Map<Kind, Supplier<VerticleBase>> verticles(Broker broker) {
        Strategy.Factory strategy =
                switch (settings.strategy()) {
                    case OUTBOX -> OutboxStrategy::new;
                    case TRANSACTIONAL -> TransactionalStrategy::new;
                    case EVENT_SOURCING -> EventSourcingStrategy::new;
                };
        var node = NodeName.get();
        return new EnumMap<>(Map.<Kind, Supplier<VerticleBase>>of(
                Kind.BROKER_PUBLISHER,
                () -> new PublisherVerticle(broker),
                Kind.OUTBOX_POLLER,
                () -> new PollerVerticle(
                        database(Service.ORDERS), OrderVerticle.OUTBOX, settings.polling(), node, troubles),
                Kind.LEDGER,
                () -> new LedgerVerticle(wiring(Service.LEDGER, broker)),
                Kind.POINTS_CONSUMER,
                () -> new PointsVerticle(wiring(Service.POINTS, broker)),
                Kind.STOCK_CONSUMER,
                () -> new StockVerticle(wiring(Service.STOCK, broker)),
                Kind.ORDER,
                () -> new OrderVerticle(wiring(Service.ORDERS, broker), strategy)));
    }

    /** It has orders announced by this node's order verticle, so it needs one. */
    Optional<VerticleBase> reconciler(Broker broker) {
        return runs(Kind.ORDER)
                ? Optional.of(new ReconcilerVerticle(
                        landscape(), broker, settings.reconcilerGrace(), NodeName.get(), troubles))
                : Optional.empty();
    }

    Operations.Sources operations(
            Vertx vertx, Broker broker, Supplier<Map<String, Integer>> instances, BooleanSupplier serving) {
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
                new Audit(vertx, landscape()),
                troubles,
                instances,
                serving);
    }

    private Landscape landscape() {
        return new Landscape(
                database(Service.ORDERS),
                topics(),
                List.of(
                        new Landscape.Follower(
                                Service.STOCK.label(), new StockBooks(), topics().forStock(), database(Service.STOCK)),
                        new Landscape.Follower(
                                Service.POINTS.label(),
                                new PointsBooks(),
                                topics().forPoints(),
                                database(Service.POINTS)),
                        new Landscape.Follower(
                                Service.LEDGER.label(),
                                new LedgerBooks(),
                                topics().forLedger(),
                                database(Service.LEDGER))));
    }

    private boolean runs(Kind kind) {
        return settings.instancesOf(kind) > 0;
    }

    private Topics topics() {
        return new Topics(settings.namespace());
    }

    private Wiring wiring(Service service, Broker broker) {
        return new Wiring(database(service), broker, topics(), settings.batchSize(), troubles);
    }
}
