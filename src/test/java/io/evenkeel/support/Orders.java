package io.evenkeel.support;

import io.evenkeel.shop.messages.Order;
import io.evenkeel.shop.messages.Order.Status;
import java.time.Instant;
import java.util.List;

/** Orders as they stand on the topic. */
public final class Orders {
    private Orders() {}

    /** Two units of one product at 1,000 each, which earn 20 points. */
    public static Order of(String id, String user, String sku, Status status, long version) {
        return new Order(
                id,
                user,
                List.of(new Order.Item(sku, 2, 1_000)),
                2_000,
                status,
                Order.Payment.UNPAID,
                null,
                version,
                Instant.EPOCH,
                Instant.EPOCH,
                null,
                null);
    }

    /** The same, with a first attempt to pay. */
    public static Order paying(Order order, String account, Order.Payment payment) {
        return new Order(
                order.id(),
                order.userId(),
                order.items(),
                order.amount(),
                order.status(),
                payment,
                null,
                order.version(),
                Instant.EPOCH,
                Instant.EPOCH,
                new Order.Attempt(1, account),
                null);
    }
}
