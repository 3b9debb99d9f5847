package io.evenkeel.shop.points;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.OrderlyVerticle;
import io.evenkeel.infra.broker.Traced;
import io.evenkeel.infra.bus.Address;
import io.evenkeel.infra.bus.Desk;
import io.evenkeel.infra.db.Database;
import io.evenkeel.pattern.inbox.Consumer;
import io.evenkeel.pattern.inbox.FailedMessages;
import io.evenkeel.pattern.inbox.Inbox;
import io.evenkeel.shop.messages.Order;
import io.evenkeel.shop.messages.Wiring;
import io.vertx.core.Future;

/** Consumes orders, and serves the users' points. */
public final class PointsVerticle extends OrderlyVerticle {
    public static final String KIND = "points-consumer";
    public static final Address<String, Balance> BALANCE = new Address<>(KIND, "points.balance");

    /** For orders and replays. The API has a pool of its own, so that it never delays them. */
    private static final int CONSUMERS = 2;

    private static final int API = 4;

    private final Wiring wiring;

    public PointsVerticle(Wiring wiring) {
        this.wiring = wiring;
    }

    @Override
    public Future<?> start() {
        var database = shutdown.add(new Database(vertx, wiring.database(), CONSUMERS, Inbox.BARRIER), Database::close);
        var store = new PointsStore(database);
        var consumer =
                wiring.consume(context, wiring.topics().forPoints(), new FailedMessages(KIND, database), messages -> {
                    var orders = Traced.values(
                            Traced.read(messages, Order.class, order -> PointsRules.concerns(order.status())));
                    return orders.isEmpty() ? succeededFuture() : store.handle(orders);
                });
        worksOnce(shutdown.add(consumer, Consumer::stop).joined());

        var api = new PointsStore(shutdown.add(database.anotherPool(API), Database::close));
        shutdown.add(new Desk(context, KIND), Desk::close)
                .answer(BALANCE, api::balance)
                .open();
        return succeededFuture();
    }
}
