package io.evenkeel.app.http;

import io.evenkeel.infra.async.Outcome;
import io.evenkeel.infra.data.Page;
import io.evenkeel.shop.messages.Ids;
import io.evenkeel.shop.messages.Order;
import io.evenkeel.shop.order.OrderCommand;
import io.evenkeel.shop.order.OrderQueries;
import io.evenkeel.shop.order.OrderVerticle;
import io.evenkeel.shop.order.OrderVerticle.Patient;
import io.vertx.core.Future;
import java.util.List;

/** {@code /orders}. */
final class OrderRoutes {
    static final List<Route> ALL = List.of(
            Route.post("/orders", OrderRoutes::place),
            Route.list("/orders", OrderRoutes::list, "userId", "status"),
            Route.get("/orders/:id", call -> OrderVerticle.FIND
                    .ask(call.vertx(), new Patient<>(call.id("id"), call.patience()))
                    .map(Answer::ok)),
            Route.post("/orders/:id/cancel", OrderRoutes::cancel));

    private OrderRoutes() {}

    private static Future<Answer> place(Call call) {
        var key = call.idempotencyKey();
        var body = call.body("userId", "items");
        var items = body.objects("items", Order.MAX_ITEMS, "sku", "quantity", "unitPrice").stream()
                .map(item -> new Order.Item(item.id("sku"), item.number("quantity", 1), item.number("unitPrice", 0)))
                .toList();
        return command(call, OrderCommand.Place.of(key, body.id("userId"), items))
                .map(outcome ->
                        Answer.of(outcome).at("/orders/" + outcome.value().id()));
    }

    private static Future<Page<Order>> list(Call call) {
        var userId = call.query("userId").map(id -> Ids.check("userId", id)).orElse(null);
        return OrderVerticle.LIST.ask(
                call.vertx(),
                new OrderQueries.Listing(
                        userId, call.query("status", Order.Status.class).orElse(null), call.page()));
    }

    private static Future<Answer> cancel(Call call) {
        call.noBody();
        return command(call, new OrderCommand.Cancel(call.id("id"))).map(Answer::of);
    }

    private static Future<Outcome<Order>> command(Call call, OrderCommand command) {
        return OrderVerticle.COMMAND.ask(call.vertx(), new Patient<>(command, call.patience()));
    }
}
