package io.evenkeel.shop.messages;

import io.evenkeel.infra.broker.Delivery;
import io.evenkeel.infra.broker.Message;
import io.evenkeel.infra.broker.Subscription;
import io.evenkeel.infra.data.Json;
import io.evenkeel.infra.data.Times;
import java.util.List;

/** The shop's two topics under a namespace, and who reads them. Every message is keyed by its order's id. */
public record Topics(String namespace) {
    public String orders() {
        return namespace + "-orders";
    }

    public String replies() {
        return namespace + "-replies";
    }

    public Subscription forStock() {
        return new Subscription(orders(), namespace + "-stock");
    }

    public Subscription forPoints() {
        return new Subscription(orders(), namespace + "-points");
    }

    public Subscription forLedger() {
        return new Subscription(orders(), namespace + "-ledger");
    }

    public Subscription forOrders() {
        return new Subscription(replies(), namespace + "-order");
    }

    /** The producers of half messages, any of which the broker may ask about any transaction. */
    public Subscription announcers() {
        return new Subscription(orders(), namespace + "-announcers");
    }

    /** One version of an order has one message id, however often it is announced. */
    public Message announcement(Order order) {
        return Message.json(
                orders(), order.id(), order.id() + "." + order.version(), "OrderChanged", order.updatedAt(), order);
    }

    public List<Message> replies(List<? extends Reply> replies) {
        var now = Times.now();
        return replies.stream()
                .map(reply -> reply instanceof Reply.PaymentDecided payment
                        ? Message.json(
                                replies(),
                                reply.orderId(),
                                reply.orderId() + ".payment." + payment.attempt(),
                                Reply.PaymentDecided.TYPE,
                                now,
                                reply)
                        : Message.json(
                                replies(),
                                reply.orderId(),
                                reply.orderId() + ".stock",
                                Reply.StockDecided.TYPE,
                                now,
                                reply))
                .toList();
    }

    public static <T> List<T> read(List<Delivery> messages, Class<T> type) {
        return messages.stream()
                .map(message -> Json.read(message.payload(), type))
                .toList();
    }
}
