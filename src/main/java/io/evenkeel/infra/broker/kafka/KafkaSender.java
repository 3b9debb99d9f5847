package io.evenkeel.infra.broker.kafka;

import static io.vertx.core.Future.succeededFuture;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.evenkeel.infra.async.ErrorKind;
import io.evenkeel.infra.async.Futures;
import io.evenkeel.infra.async.Troubles;
import io.evenkeel.infra.broker.BlockingClient;
import io.evenkeel.infra.destination.Destination;
import io.evenkeel.infra.destination.Message;
import io.evenkeel.infra.destination.Receipt;
import io.evenkeel.infra.destination.Receipt.Status;
import io.evenkeel.infra.destination.Receipts;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Sends a whole batch from one task, where the Vert.x client would take a task for each record. */
final class KafkaSender implements Destination {
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(1);
    private static final Duration LOOK_UP_BUDGET = Duration.ofMillis(250);
    private static final Pattern LEGAL_TOPIC = Pattern.compile("(?!\\.{1,2}$)[a-zA-Z0-9._-]{1,249}");

    private final String source;
    private final Supplier<Future<Set<String>>> listTopics;
    private final BlockingClient<Producer<byte[], byte[]>> producer;
    private final OrderedProducer ordered;

    KafkaSender(Vertx vertx, KafkaSettings settings, String source, Supplier<Future<Set<String>>> listTopics) {
        this.source = source;
        this.listTopics = listTopics;
        this.producer = new BlockingClient<>(
                vertx,
                settings.toString(),
                () -> new KafkaProducer<>(settings.producer()),
                client -> client.close(CLOSE_TIMEOUT));
        this.ordered = new OrderedProducer(vertx, settings);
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
        return producer.closeIfFailed(producer.start(client -> handOver(client, messages)))
                .compose(this::blame);
    }

    /** The first producer chooses the partitions, or a key would go back and forth until both had learnt that its topic has more. */
    @Override
    public void sendInOrder(List<Message> messages, Receipts receipts) {
        sendInOrder(messages)
                .onComplete(
                        all -> java.util.stream.IntStream.range(0, all.size())
                                .forEach(i -> receipts.set(i, all.get(i))),
                        failure -> receipts.setMissing(Receipt.outage(failure)));
    }

    private Future<List<Receipt>> sendInOrder(List<Message> messages) {
        return producer.call(client -> {
                    var partitions = new HashMap<String, List<PartitionInfo>>();
                    return messages.stream()
                            .map(message -> record(
                                    message,
                                    partition(
                                            message,
                                            partitions.computeIfAbsent(message.topic(), client::partitionsFor))))
                            .toList();
                })
                .compose(ordered::send);
    }

    @Override
    public Future<Void> close() {
        return Future.join(producer.close(), ordered.close()).mapEmpty();
    }

    private CompletableFuture<List<Receipt>> handOver(Producer<byte[], byte[]> client, List<Message> messages) {
        var receipts = new Receipts(messages.size());
        // Asking once for each topic keeps a missing one from costing a wait for each of its messages.
        var topics =
                lookUp(client, messages.stream().map(Message::topic).distinct().toList());
        for (int i = 0; i < messages.size(); i++) {
            int index = i;
            var message = messages.get(i);
            var outlook = requireNonNull(topics.get(message.topic())).apply(message);

            if (outlook.status() != Status.ACKNOWLEDGED) {
                receipts.set(index, outlook);
            } else {
                var unused = client.send(
                        record(message, null),
                        (stored, failure) ->
                                receipts.set(index, failure == null ? Receipt.ACKNOWLEDGED : receipt(failure)));
            }
        }
        return receipts.all();
    }

    /** The producer waits a while for each topic that is missing. Once that has added up, one list from the cluster tells the rest. */
    private Map<String, Function<Message, Receipt>> lookUp(Producer<byte[], byte[]> client, List<String> topics) {
        var outlooks = new HashMap<String, Function<Message, Receipt>>();
        long started = System.nanoTime();
        Set<String> existing = null;
        for (var topic : topics) {
            if (existing == null && System.nanoTime() - started > LOOK_UP_BUDGET.toNanos()) {
                existing = Futures.join(listTopics.get());
            }
            boolean missing = existing != null
                    && !existing.contains(topic)
                    && LEGAL_TOPIC.matcher(topic).matches();
            outlooks.put(topic, missing ? message -> missing(topic) : lookUp(client, topic));
        }
        return outlooks;
    }

    private static Receipt missing(String topic) {
        return Receipt.topicUnavailable(ErrorKind.TOPIC_MISSING, "Kafka has no topic " + topic);
    }

    /** Tells, without sending, which messages of a topic have no chance. A partition without a leader would make its batch time out. */
    private static Function<Message, Receipt> lookUp(Producer<byte[], byte[]> client, String topic) {
        if (!LEGAL_TOPIC.matcher(topic).matches()) {
            return message -> Receipt.refused(
                    "Illegal topic name: Kafka takes 1 to 249 letters, digits, dots, hyphens and underscores");
        }
        try {
            var partitions = client.partitionsFor(topic);
            var leaderless = partitions.stream()
                    .filter(each -> each.leader() == null || each.leader().isEmpty())
                    .map(PartitionInfo::partition)
                    .collect(toSet());
            return message -> !leaderless.isEmpty() && leaderless.contains(partition(message, partitions))
                    ? Receipt.keyUnavailable(
                            ErrorKind.PARTITION_UNAVAILABLE, "A partition of the topic " + topic + " has no leader")
                    : Receipt.ACKNOWLEDGED;
        } catch (TimeoutException e) {
            return message -> e.getCause() instanceof UnknownTopicOrPartitionException
                    ? missing(topic)
                    : Receipt.outage(
                            ErrorKind.BROKER_UNREACHABLE, "Kafka has not said where the topic " + topic + " is");
        } catch (KafkaException e) {
            return message -> receipt(e);
        }
    }

    private static int partition(Message message, List<PartitionInfo> partitions) {
        return BuiltInPartitioner.partitionForKey(message.key().getBytes(), partitions.size());
    }

    private ProducerRecord<byte[], byte[]> record(Message message, @Nullable Integer partition) {
        var record = new ProducerRecord<>(
                message.topic(),
                partition,
                message.key().getBytes(),
                message.payload().getBytes());
        message.cloudEventHeaders("ce_", source)
                .forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
        return record;
    }

    private static Receipt receipt(Exception failure) {
        var error = Troubles.describe(failure);
        if (failure instanceof RecordTooLargeException || failure instanceof RecordBatchTooLargeException) {
            return Receipt.refused("Too large for Kafka: " + error);
        }
        if (failure instanceof InvalidRecordException || failure instanceof InvalidTopicException) {
            return Receipt.refused(error);
        }
        if (failure instanceof TopicAuthorizationException) {
            return Receipt.topicUnavailable(ErrorKind.TOPIC_MISSING, error);
        }
        return new Receipt(
                failure instanceof RetriableException ? Status.KEY_UNAVAILABLE : Status.OUTAGE, ErrorKind.OTHER, error);
    }

    /** A record times out whether its partition is away or the whole cluster. Only asking the cluster tells which. */
    private Future<List<Receipt>> blame(List<Receipt> receipts) {
        if (receipts.stream().noneMatch(receipt -> receipt.status() == Status.KEY_UNAVAILABLE)) {
            return succeededFuture(receipts);
        }
        return listTopics.get().map(receipts).otherwise(away -> {
            var outage = Receipt.outage(ErrorKind.BROKER_UNREACHABLE, Troubles.describe(away));
            return receipts.stream()
                    .map(receipt -> receipt.status() == Status.KEY_UNAVAILABLE ? outage : receipt)
                    .toList();
        });
    }
}
