package io.evenkeel.infra.broker.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Return;
import com.rabbitmq.client.ShutdownSignalException;
import io.evenkeel.infra.async.ErrorKind;
import io.evenkeel.infra.async.Troubles;
import io.evenkeel.infra.destination.Receipt;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;

/** A channel to one exchange, with a receipt for each message. An error closes a channel, so topics must not share one. */
final class ConfirmedChannel {
    private record Unconfirmed(String id, Consumer<Receipt> receipt) {}

    private final Channel channel;
    private final String exchange;
    private final ConcurrentNavigableMap<Long, Unconfirmed> unconfirmed = new ConcurrentSkipListMap<>();
    private final Set<String> returned = ConcurrentHashMap.newKeySet();

    ConfirmedChannel(Channel channel, String exchange) throws IOException {
        this.channel = channel;
        this.exchange = exchange;
        channel.confirmSelect();
        channel.addReturnListener(
                (Return message) -> returned.add(message.getProperties().getMessageId()));
        channel.addConfirmListener(
                (tag, multiple) -> settle(tag, multiple, Receipt.ACKNOWLEDGED),
                (tag, multiple) -> settle(
                        tag,
                        multiple,
                        Receipt.topicUnavailable(
                                ErrorKind.TOPIC_MISSING, "A queue of the exchange " + exchange + " is full or away")));
        channel.addShutdownListener(signal -> settle(Long.MAX_VALUE, true, receipt(signal)));
    }

    boolean isOpen() {
        return channel.isOpen();
    }

    void close() throws IOException {
        channel.abort();
    }

    void publish(String key, AMQP.BasicProperties properties, byte[] payload, Consumer<Receipt> receipt)
            throws IOException {
        unconfirmed.put(channel.getNextPublishSeqNo(), new Unconfirmed(properties.getMessageId(), receipt));
        try {
            channel.basicPublish(exchange, key, /* mandatory= */ true, properties, payload);
        } catch (ShutdownSignalException closed) {
            settle(Long.MAX_VALUE, true, receipt(closed));
        }
    }

    /** The broker confirms a message that no queue took, too. It returns it just before, and that is not "sent". */
    private synchronized void settle(long tag, boolean multiple, Receipt receipt) {
        var settled = multiple ? unconfirmed.headMap(tag, true) : unconfirmed.subMap(tag, true, tag, true);
        for (var first = settled.pollFirstEntry(); first != null; first = settled.pollFirstEntry()) {
            first.getValue()
                    .receipt()
                    .accept(
                            returned.contains(first.getValue().id())
                                    ? Receipt.topicUnavailable(
                                            ErrorKind.TOPIC_MISSING, "No queue is bound to the exchange " + exchange)
                                    : receipt);
        }
        if (unconfirmed.isEmpty()) {
            returned.clear();
        }
    }

    private static Receipt receipt(ShutdownSignalException signal) {
        if (signal.getReason() instanceof AMQP.Channel.Close close) {
            if (close.getReplyCode() == AMQP.NOT_FOUND || close.getReplyCode() == AMQP.ACCESS_REFUSED) {
                return Receipt.topicUnavailable(ErrorKind.TOPIC_MISSING, "RabbitMQ: " + close.getReplyText());
            }
            if (close.getReplyCode() == AMQP.PRECONDITION_FAILED) {
                return Receipt.refused(
                        (close.getReplyText().contains("size") ? "Too large for RabbitMQ: " : "RabbitMQ: ")
                                + close.getReplyText());
            }
        }
        return Receipt.outage(ErrorKind.BROKER_UNREACHABLE, "RabbitMQ: " + Troubles.describe(signal));
    }
}
