package io.evenkeel.pattern.outbox;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.OrderlyVerticle;
import io.evenkeel.infra.broker.Broker;
import io.evenkeel.infra.bus.Address;
import io.evenkeel.infra.bus.Desk;
import io.evenkeel.infra.destination.Destination;
import io.evenkeel.infra.destination.Message;
import io.evenkeel.infra.destination.Receipt;
import io.evenkeel.infra.destination.Receipts;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.BiConsumer;

/** Owns one connection to the broker, and sends what this node's pollers hand it. */
public final class PublisherVerticle extends OrderlyVerticle {
    public static final String KIND = "broker-publisher";
    static final Address<List<Message>, List<Receipt>> PUBLISH = new Address<>(KIND, "outbox.publish");
    static final Address<List<Message>, List<Receipt>> PUBLISH_IN_ORDER =
            new Address<>(KIND, "outbox.publish-in-order");

    private final Broker broker;

    public PublisherVerticle(Broker broker) {
        this.broker = broker;
    }

    @Override
    public Future<?> start() {
        var sender = shutdown.add(broker.destination(), Destination::close);
        shutdown.add(new Desk(context, KIND), Desk::close)
                .answer(PUBLISH, messages -> call(sender::send, messages))
                .answer(
                        PUBLISH_IN_ORDER,
                        messages ->
                                broker.keepsOrder() ? call(sender::sendInOrder, messages) : succeededFuture(List.of()))
                .open();
        return succeededFuture();
    }

    private static Future<List<Receipt>> call(BiConsumer<List<Message>, Receipts> send, List<Message> messages) {
        var receipts = new Receipts(messages.size());
        send.accept(messages, receipts);
        return receipts.future();
    }
}
