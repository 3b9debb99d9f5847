package io.evenkeel.shop.order;

import io.evenkeel.pattern.idempotency.IdempotencyKey;
import io.evenkeel.shop.messages.Order.Item;
import io.evenkeel.shop.messages.Reply;
import java.util.List;

/** Something that makes or changes an order. */
public sealed interface OrderCommand {
    record Place(IdempotencyKey key, String userId, List<Item> items, long amount) implements OrderCommand {
        /** Throws a {@link Refusal} if the sums do not fit 64 bits. */
        public static Place of(String key, String userId, List<Item> items) {
            var content = List.of(
                    userId,
                    items.stream()
                            .map(item -> List.of(item.sku(), item.quantity(), item.unitPrice()))
                            .toList());
            return new Place(IdempotencyKey.of(key, content), userId, items, OrderRules.amount(items));
        }
    }

    /** A command for an order that exists. */
    sealed interface Change extends OrderCommand {
        String orderId();
    }

    record Cancel(String orderId) implements Change {}

    /** Announces the order again as it is, at the same version. */
    record Announce(String orderId) implements Change {}

    record TakeReply(Reply reply) implements Change {
        @Override
        public String orderId() {
            return reply.orderId();
        }
    }
}
