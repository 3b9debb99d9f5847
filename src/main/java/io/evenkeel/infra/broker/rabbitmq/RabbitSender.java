package io.evenkeel.infra.broker.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Connection;
import io.evenkeel.infra.async.ErrorKind;
import io.evenkeel.infra.async.Futures;
import io.evenkeel.infra.async.Refusal;
import io.evenkeel.infra.async.Troubles;
import io.evenkeel.infra.broker.BlockingClient;
import io.evenkeel.infra.broker.Culprits;
import io.evenkeel.infra.destination.Destination;
import io.evenkeel.infra.destination.Message;
import io.evenkeel.infra.destination.Receipt;
import io.evenkeel.infra.destination.Receipts;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/** Publishes persistent messages, each of which counts as sent only once a queue has it and the broker has confirmed. */
final class RabbitSender implements Destination {
    /** A broker that is short of memory or disk just stops reading. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private static final int MAX_NAME_BYTES = 255;
    /** Headers must fit one frame, which has 128 KiB unless the broker is set to less. */
    private static final int MAX_HEADER_BYTES = 100_000;

    private static final int MAX_CHANNELS = 1_000;
    private static final int PERSISTENT = 2;

    private record Link(Connection connection, Socket socket, Map<String, ConfirmedChannel> channels) {
        /** Saying goodbye blocks too if the broker has stopped reading, so the socket is cut after a while in any case. */
        void close() {
            CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(this::cut);
            connection.abort(RabbitSettings.TIMEOUT_MILLIS);
        }

        private void cut() {
            try (socket) {
                socket.setSoLinger(true, 0);
            } catch (IOException alreadyClosed) {
                /* The goodbye got through. */
            }
        }
    }

    private final String source;
    private final BlockingClient<Link> link;

    RabbitSender(Vertx vertx, RabbitSettings settings, Topology topology, String source) {
        this.source = source;

        this.link = new BlockingClient<>(vertx, settings.toString(), () -> open(settings, topology), Link::close);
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
        return Culprits.isolate(messages, some -> link.closeIfFailed(
                        Futures.within(PATIENCE, "RabbitMQ", link.start(open -> handOver(open, some))))
                .otherwise(outage -> Collections.nCopies(
                        some.size(), Receipt.outage(ErrorKind.BROKER_UNREACHABLE, Troubles.describe(outage)))));
    }

    @Override
    public Future<Void> close() {
        return link.close();
    }

    /** It declares first, as a message that only one of two queues got would be confirmed. */
    private static Link open(RabbitSettings settings, Topology topology) throws Exception {
        var socket = new AtomicReference<Socket>();
        var factory = settings.factory();
        factory.setSocketConfigurator(factory.getSocketConfigurator().andThen(socket::set));
        return RabbitSettings.connect(factory, connection -> {
            topology.declare(connection);
            return new Link(connection, requireNonNull(socket.get()), new HashMap<>());
        });
    }

    private CompletableFuture<List<Receipt>> handOver(Link open, List<Message> messages) throws IOException {
        open.channels().values().removeIf(channel -> !channel.isOpen());
        if (open.channels().size() > MAX_CHANNELS / 2) {
            for (var channel : open.channels().values()) {
                channel.close();
            }
            open.channels().clear();
        }
        var receipts = new Receipts(messages.size());
        for (int i = 0; i < messages.size(); i++) {
            int index = i;
            var message = messages.get(i);
            try {
                var properties = properties(message);
                if (open.channels().size() >= MAX_CHANNELS && !open.channels().containsKey(message.topic())) {
                    receipts.set(index, Receipt.outage(ErrorKind.BROKER_UNREACHABLE, "Too many topics for one batch"));
                } else {
                    channel(open, message.topic())
                            .publish(
                                    name("key", message.textKey()),
                                    properties,
                                    message.payload().getBytes(),
                                    receipt -> receipts.set(index, receipt));
                }
            } catch (Refusal unfit) {
                receipts.set(index, Receipt.refused(Troubles.describe(unfit)));
            }
        }
        return receipts.all();
    }

    private static ConfirmedChannel channel(Link open, String topic) throws IOException {
        var channel = open.channels().get(topic);
        if (channel == null) {
            // The empty name is the default exchange, where a key would pick any queue.
            if (topic.isEmpty()) {
                throw Refusal.invalid("Illegal topic name: it is empty");
            }
            var exchange = name("topic", topic);
            channel = new ConfirmedChannel(open.connection().createChannel(), exchange);
            open.channels().put(topic, channel);
        }
        return channel;
    }

    /** Checks all that the client would throw for, as it does that after it has counted the message, and the confirms then no longer match. */
    private AMQP.BasicProperties properties(Message message) {
        var headers = new HashMap<String, Object>();
        int bytes = 0;
        for (var header : message.cloudEventHeaders("cloudEvents_", source).entrySet()) {
            headers.put(name("header name", header.getKey()), header.getValue());
            bytes += header.getKey().getBytes(UTF_8).length + header.getValue().getBytes(UTF_8).length + Long.BYTES;
        }
        if (bytes > MAX_HEADER_BYTES) {
            throw Refusal.invalid("Too large for RabbitMQ: the headers are over " + MAX_HEADER_BYTES + " bytes");
        }
        return new AMQP.BasicProperties.Builder()
                .deliveryMode(PERSISTENT)
                .messageId(name("message id", message.id()))
                .type(name("type", message.type()))
                .contentType(name("content type", message.contentType()))
                .headers(headers)
                .build();
    }

    private static String name(String what, String text) {
        if (text.length() > MAX_NAME_BYTES / 3 && text.getBytes(UTF_8).length > MAX_NAME_BYTES) {
            throw Refusal.invalid("RabbitMQ takes no " + what + " of more than " + MAX_NAME_BYTES + " bytes");
        }
        return text;
    }
}
