package io.evenkeel.app.operations;

import static io.vertx.core.Future.failedFuture;

import io.evenkeel.app.config.Settings;
import io.evenkeel.infra.async.Futures;
import io.evenkeel.infra.async.Outage;
import io.evenkeel.infra.async.Troubles;
import io.evenkeel.infra.broker.Broker;
import io.evenkeel.infra.broker.Subscription;
import io.evenkeel.infra.data.Times;
import io.evenkeel.infra.db.Database;
import io.evenkeel.infra.db.DatabaseUrl;
import io.evenkeel.pattern.deadletter.DeadLetters;
import io.evenkeel.pattern.inbox.FailedMessages;
import io.evenkeel.pattern.outbox.Outbox;
import io.evenkeel.pattern.outbox.OutboxStatus;
import io.evenkeel.shop.order.OrderVerticle;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Looks at every database and at the broker, through small pools of its own. */
public final class Operations {
    private static final int CONNECTIONS = 2;
    /** A server that is away must not take the status with it, as that is when it is read. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    /** A kind of consumer, and the database that holds its dead letters. */
    public record Reader(String name, Subscription subscription, DatabaseUrl database) {}

    /** All that there is to look at. {@code serving} is false while the node starts or stops. */
    public record Sources(
            Settings settings,
            DatabaseUrl outboxDatabase,
            Outbox outbox,
            List<Reader> consumers,
            Broker broker,
            Troubles troubles,
            Supplier<Map<String, Integer>> instances,
            BooleanSupplier serving) {}

    private final Vertx vertx;
    private final Sources sources;
    private final Map<DatabaseUrl, Database> databases = new HashMap<>();
    private final DeadLetters deadLetters;

    public Operations(Vertx vertx, Sources sources) {
        this.vertx = vertx;
        this.sources = sources;
        var tables = new ArrayList<>(List.of(sources.outbox().deadLetters(database(sources.outboxDatabase()))));
        sources.consumers()
                .forEach(consumer ->
                        tables.add(new FailedMessages(consumer.name(), database(consumer.database())).table()));
        this.deadLetters = new DeadLetters(tables);
    }

    public DeadLetters deadLetters() {
        return deadLetters;
    }

    /** Succeeds if a write would be accepted. A node that takes no orders needs only the outbox. */
    public Future<Void> ready() {
        if (!sources.serving().getAsBoolean()) {
            return failedFuture(new Outage("The node is starting or stopping"));
        }
        return sources.instances().get().getOrDefault(OrderVerticle.KIND, 0) == 0
                ? outboxReady()
                : OrderVerticle.PROBE.ask(vertx, PATIENCE);
    }

    public Future<Status> status() {
        var errors = new ArrayList<>(sources.troubles().current());
        var outbox = orNull(
                "outbox status", OutboxStatus.read(database(sources.outboxDatabase()), sources.outbox()), errors);
        var dead = orNull("dead letter count", deadLetters.count(), errors);
        var consumers = Futures.each(sources.consumers(), consumer -> orNull(
                        consumer.name() + " lag", sources.broker().lag(consumer.subscription()), errors)
                .map(lag -> new Status.Reading(
                        consumer.name(),
                        consumer.subscription().topic(),
                        consumer.subscription().group(),
                        lag)));
        return Future.all(outbox, dead, consumers)
                .map(ignored -> new Status(
                        sources.settings().role().strategy().label(),
                        sources.settings().broker().type().label(),
                        outbox.result(),
                        consumers.result(),
                        dead.result(),
                        sources.instances().get(),
                        List.copyOf(errors)));
    }

    public Future<Void> close() {
        return Futures.each(databases.values(), Database::close).mapEmpty();
    }

    private Future<Void> outboxReady() {
        return Futures.within(
                PATIENCE, "The database", database(sources.outboxDatabase()).checkWritable());
    }

    private Database database(DatabaseUrl url) {
        return databases.computeIfAbsent(url, ignored -> new Database(vertx, url, CONNECTIONS));
    }

    private static <T> Future<T> orNull(String subject, Future<T> figure, List<Troubles.Trouble> errors) {
        return Futures.within(PATIENCE, "The server", figure)
                .onFailure(
                        failure -> errors.add(new Troubles.Trouble(subject, Troubles.describe(failure), Times.now())))
                .otherwiseEmpty();
    }
}
