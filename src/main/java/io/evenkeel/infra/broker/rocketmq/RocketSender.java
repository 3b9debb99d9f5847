package io.evenkeel.infra.broker.rocketmq;

import io.evenkeel.infra.async.Budget;
import io.evenkeel.infra.async.ErrorKind;
import io.evenkeel.infra.async.Refusal;
import io.evenkeel.infra.async.Troubles;
import io.evenkeel.infra.broker.BlockingClient;
import io.evenkeel.infra.broker.Culprits;
import io.evenkeel.infra.destination.Destination;
import io.evenkeel.infra.destination.Message;
import io.evenkeel.infra.destination.Receipt;
import io.evenkeel.infra.destination.Receipt.Status;
import io.evenkeel.infra.destination.Receipts;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.rocketmq.client.exception.MQBrokerException;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.remoting.exception.RemotingException;
import org.apache.rocketmq.remoting.protocol.ResponseCode;

/** Sends the messages of each queue in batches, one after another, and all queues at once. The broker stores a batch in order. */
final class RocketSender implements Destination {
    private static final int BATCH_BYTES = 1 << 20;
    private static final int BATCH_MESSAGES = 1_000;
    private static final int HEADER_BYTES = 512;

    private record Numbered(int index, org.apache.rocketmq.common.message.Message message, long bytes) {}

    private final BlockingClient<DefaultMQProducer> producer;
    private final String source;
    private final Queues queues = new Queues();

    RocketSender(BlockingClient<DefaultMQProducer> producer, String source) {
        this.producer = producer;
        this.source = source;
    }

    @Override
    public void send(List<Message> messages, Receipts receipts) {
        send(messages)
                .onComplete(
                        all -> java.util.stream.IntStream.range(0, all.size())
                                .forEach(i -> receipts.set(i, all.get(i))),
                        failure -> receipts.setMissing(Receipt.outage(failure)));
    }

    private Future<List<Receipt>> send(List<Message> messages) {
        return Culprits.isolate(
                messages, some -> producer.start(client -> handOver(client, some, /* inOrder= */ false)));
    }

    @Override
    public void sendInOrder(List<Message> messages, Receipts receipts) {
        sendInOrder(messages)
                .onComplete(
                        all -> java.util.stream.IntStream.range(0, all.size())
                                .forEach(i -> receipts.set(i, all.get(i))),
                        failure -> receipts.setMissing(Receipt.outage(failure)));
    }

    private Future<List<Receipt>> sendInOrder(List<Message> messages) {
        return producer.start(client -> handOver(client, messages, /* inOrder= */ true));
    }

    @Override
    public Future<Void> close() {
        return producer.close();
    }

    /** If {@code inOrder}, it stops at a message that RocketMQ cannot hold, which later ones of its key would pass. */
    private CompletableFuture<List<Receipt>> handOver(
            DefaultMQProducer client, List<Message> messages, boolean inOrder) {
        var receipts = new Receipts(messages.size());
        var byQueue = new HashMap<MessageQueue, List<Numbered>>();
        var unavailable = new HashMap<String, Receipt>();
        // A route that changed halfway would put one key into two queues at once.
        var routes = new HashMap<String, List<MessageQueue>>();
        for (int i = 0; i < messages.size(); i++) {
            var message = messages.get(i);
            try {
                var converted = RocketMessages.of(message, source);
                if (unavailable.containsKey(message.topic())) {
                    receipts.set(i, unavailable.get(message.topic()));
                    continue;
                }
                long bytes = message.payload().length()
                        + HEADER_BYTES
                        + 3L * message.headers().toString().length();
                var route = routes.get(message.topic());
                if (route == null) {
                    route = queues.of(client, message.topic());
                    routes.put(message.topic(), route);
                }
                byQueue.computeIfAbsent(Queues.pick(route, message.key()), queue -> new ArrayList<>())
                        .add(new Numbered(i, converted, bytes));
            } catch (Refusal unfit) {
                var refused = Receipt.refused(Troubles.describe(unfit));
                if (inOrder) {
                    IntStream.range(i, messages.size()).forEach(unsent -> receipts.set(unsent, refused));
                    break;
                }
                receipts.set(i, refused);
            } catch (MQClientException noRoute) {
                receipts.set(
                        i,
                        unavailable.computeIfAbsent(
                                message.topic(),
                                topic -> noRoute.getCause() instanceof RemotingException
                                        ? receipt(noRoute.getCause())
                                        : Receipt.topicUnavailable(
                                                ErrorKind.TOPIC_MISSING,
                                                "RocketMQ has no writable queue for the topic " + topic)));
            }
        }
        byQueue.forEach((queue, all) -> sendBatches(client, queue, all, receipts));
        return receipts.all();
    }

    /** What follows a batch that has failed shares its receipt. */
    private static void sendBatches(
            DefaultMQProducer client, MessageQueue queue, List<Numbered> all, Receipts receipts) {
        var batch = Budget.prefix(all.subList(0, Math.min(all.size(), BATCH_MESSAGES)), Numbered::bytes, BATCH_BYTES);
        var sending = batch.size() == 1
                ? Sending.of(callback -> client.send(batch.get(0).message(), queue, callback))
                : Sending.of(callback ->
                        client.send(batch.stream().map(Numbered::message).toList(), queue, callback));
        var unused = sending.whenComplete((stored, failure) -> {
            if (failure != null) {
                var failed = receipt(failure);
                all.forEach(each -> receipts.set(each.index(), failed));
                return;
            }
            batch.forEach(each -> receipts.set(each.index(), Receipt.ACKNOWLEDGED));
            if (batch.size() < all.size()) {
                sendBatches(client, queue, all.subList(batch.size(), all.size()), receipts);
            }
        });
    }

    private static Receipt receipt(Throwable failure) {
        int code = failure instanceof MQBrokerException broker
                ? broker.getResponseCode()
                : failure instanceof MQClientException client ? client.getResponseCode() : -1;
        var kind =
                switch (code) {
                    case ResponseCode.MESSAGE_ILLEGAL -> Status.REFUSED;
                    case ResponseCode.NO_PERMISSION, ResponseCode.TOPIC_NOT_EXIST -> Status.TOPIC_UNAVAILABLE;
                    default -> Status.OUTAGE;
                };
        return new Receipt(kind, ErrorKind.OTHER, "RocketMQ: " + Troubles.describe(failure));
    }
}
