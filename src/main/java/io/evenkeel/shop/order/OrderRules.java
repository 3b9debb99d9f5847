package io.evenkeel.shop.order;

import io.evenkeel.infra.async.Outcome;
import io.evenkeel.infra.async.Refusal;
import io.evenkeel.shop.messages.Order;
import io.evenkeel.shop.messages.Order.Item;
import io.evenkeel.shop.messages.Order.Payment;
import io.evenkeel.shop.messages.Order.Reason;
import io.evenkeel.shop.messages.Order.Status;
import io.evenkeel.shop.messages.Reply;
import java.time.Instant;
import java.util.List;

/** How an order changes, under every strategy. A command that is repeated gives the order back as it is. */
public final class OrderRules {
    private OrderRules() {}

    /** The price of the items. Their units must add up too, as stock sums the lines of one product. */
    public static long amount(List<Item> items) {
        try {
            var unused = items.stream().mapToLong(Item::quantity).reduce(0, Math::addExact);
            return items.stream()
                    .mapToLong(item -> Math.multiplyExact(item.quantity(), item.unitPrice()))
                    .reduce(0, Math::addExact);
        } catch (ArithmeticException e) {
            throw Refusal.invalid("items: the sum of quantity, and of quantity times unitPrice, must each fit 64 bits");
        }
    }

    public static Order place(OrderCommand.Place place, String id, Instant now) {
        return new Order(
                id, place.userId(), place.items(), place.amount(), Status.PENDING, Payment.UNPAID, null, 1, now, now);
    }

    public static Outcome<Order> decide(Order order, OrderCommand.Change command, Instant now) {
        if (command instanceof OrderCommand.TakeReply taken && taken.reply() instanceof Reply.StockDecided stock) {
            return new Outcome.Done<>(takeVerdict(order, stock.verdict(), now));
        }
        return command instanceof OrderCommand.Cancel ? cancel(order, now) : new Outcome.Done<>(order);
    }

    /** The verdict counts only while the order waits for it. If it was cancelled first, stock will hear of that and undo. */
    private static Order takeVerdict(Order order, Reply.Verdict verdict, Instant now) {
        if (order.status() != Status.PENDING) {
            return order;
        }
        return switch (verdict) {
            case DEDUCTED -> order.with(Status.CONFIRMED, null, now);
            case OUT_OF_STOCK -> order.with(Status.CANCELLED, Reason.OUT_OF_STOCK, now);
            case UNKNOWN_PRODUCT -> order.with(Status.CANCELLED, Reason.UNKNOWN_PRODUCT, now);
        };
    }

    private static Outcome<Order> cancel(Order order, Instant now) {
        return switch (order.status()) {
            case PENDING, CONFIRMED -> new Outcome.Done<>(order.with(Status.CANCELLED, Reason.BY_CUSTOMER, now));
            case CANCELLED -> new Outcome.Done<>(order);
            case SHIPPED, DELIVERED ->
                new Outcome.Refused<>(
                        Refusal.wrongState("The order is " + order.status() + ", and can no longer be cancelled"));
        };
    }
}
