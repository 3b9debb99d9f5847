package io.evenkeel.pattern.outbox;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.OrderlyVerticle;
import io.evenkeel.infra.broker.Broker;
import io.evenkeel.infra.broker.Message;
import io.evenkeel.infra.broker.Receipt;
import io.evenkeel.infra.broker.Sender;
import io.evenkeel.infra.bus.Address;
import io.evenkeel.infra.bus.Desk;
import io.vertx.core.Future;
import java.util.List;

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
        var sender = shutdown.add(broker.sender(), Sender::close);
        shutdown.add(new Desk(context, KIND), Desk::close)
                .answer(PUBLISH, sender::send)
                .answer(PUBLISH_IN_ORDER, sender::sendInOrder)
                .open();
        return succeededFuture();
    }
}
