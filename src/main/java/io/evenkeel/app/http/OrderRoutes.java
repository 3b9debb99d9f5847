package io.evenkeel.app.http;

import io.evenkeel.infra.async.Outcome;
import io.evenkeel.infra.data.Page;
import io.evenkeel.shop.messages.Ids;
import io.evenkeel.shop.messages.Order;
import io.evenkeel.shop.order.OrderCommand;
import io.evenkeel.shop.order.OrderHistory;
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
            Route.get("/orders/:id", OrderRoutes::find, "asOf"),
            Route.list(
                    "/orders/:id/events",
                    call -> OrderVerticle.EVENTS.ask(
                            call.vertx(), new OrderHistory.Events(call.id("id"), call.eventPage())),
                    "from"),
            Route.post("/orders/:id/pay", call -> command(
                            call,
                            new OrderCommand.Pay(
                                    call.id("id"), call.body("account").id("account")))
                    .map(Answer::of)),
            Route.post("/orders/:id/ship", call -> act(call, OrderCommand.Action.SHIP)),
            Route.post("/orders/:id/deliver", call -> act(call, OrderCommand.Action.DELIVER)),
            Route.post("/orders/:id/cancel", call -> act(call, OrderCommand.Action.CANCEL)));

    private OrderRoutes() {}

    private static Future<Answer> place(Call call) {
        var key = call.idempotencyKey();
        var body = call.body("userId", "items", "payWithinSeconds");
        var items = body.objects("items", Order.MAX_ITEMS, "sku", "quantity", "unitPrice").stream()
                .map(item -> new Order.Item(item.id("sku"), item.number("quantity", 1), item.number("unitPrice", 0)))
                .toList();
        return command(call, OrderCommand.Place.of(key, body.id("userId"), items, body.seconds("payWithinSeconds")))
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

    private static Future<Answer> find(Call call) {
        var id = call.id("id");
        return call.asOf()
                .map(time -> OrderVerticle.AS_OF.ask(call.vertx(), new OrderHistory.AsOf(id, time)))
                .orElseGet(() -> OrderVerticle.FIND.ask(call.vertx(), new Patient<>(id, call.patience())))
                .map(Answer::ok);
    }

    private static Future<Answer> act(Call call, OrderCommand.Action action) {
        call.optionalBody();
        return command(call, new OrderCommand.Act(call.id("id"), action)).map(Answer::of);
    }

    private static Future<Outcome<Order>> command(Call call, OrderCommand command) {
        return OrderVerticle.COMMAND.ask(
                call.vertx(), new Patient<>(call.trace().on(command), call.patience()));
    }
}
