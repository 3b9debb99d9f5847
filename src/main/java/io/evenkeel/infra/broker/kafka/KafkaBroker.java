package io.evenkeel.infra.broker.kafka;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.evenkeel.infra.async.Futures;
import io.evenkeel.infra.async.Outage;
import io.evenkeel.infra.broker.Broker;
import io.evenkeel.infra.broker.Lazy;
import io.evenkeel.infra.broker.Receiver;
import io.evenkeel.infra.broker.Sender;
import io.evenkeel.infra.broker.Subscription;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** A Kafka cluster: its topics and how far the groups have read them. */
public final class KafkaBroker implements Broker {
    private final Vertx vertx;
    private final KafkaSettings settings;
    private final String source;
    private final int partitions;
    private final Lazy<Admin> admin;

    /**
     * Connects to nothing yet.
     *
     * @param source the {@code ce_source} of all messages
     * @param partitions for the topics that we create
     */
    public KafkaBroker(Vertx vertx, KafkaSettings settings, String source, int partitions) {
        this.vertx = vertx;
        this.settings = settings;
        this.source = source;
        this.partitions = partitions;
        this.admin = new Lazy<>(vertx, () -> Admin.create(settings.admin()));
    }

    @Override
    public Future<Void> declare(List<Subscription> subscriptions) {
        return Futures.each(
                        subscriptions.stream()
                                .map(Subscription::topic)
                                .distinct()
                                .toList(),
                        this::declare)
                .mapEmpty();
    }

    @Override
    public Sender sender() {
        return new KafkaSender(vertx, settings, source, () -> ask(client ->
                        client.describeCluster().clusterId())
                .mapEmpty());
    }

    @Override
    public Receiver receiver(Subscription subscription) {
        return new KafkaReceiver(vertx, settings, subscription, () -> declare(subscription.topic()));
    }

    @Override
    public Future<Long> lag(Subscription subscription) {
        return describe(subscription.topic()).compose(topic -> {
            var committed = ask(client ->
                    client.listConsumerGroupOffsets(subscription.group()).partitionsToOffsetAndMetadata());
            var starts = offsets(topic, OffsetSpec.earliest());
            var ends = offsets(topic, OffsetSpec.latest());
            return Future.all(committed, starts, ends)
                    .map(ignored -> lag(committed.result(), starts.result(), ends.result()));
        });
    }

    @Override
    public Future<Void> close() {
        return admin.close(client -> vertx.executeBlocking(() -> {
            client.close(Duration.ZERO);
            return null;
        }));
    }

    private static long lag(
            Map<TopicPartition, OffsetAndMetadata> committed,
            Map<TopicPartition, ListOffsetsResultInfo> starts,
            Map<TopicPartition, ListOffsetsResultInfo> ends) {
        long lag = 0;
        for (var end : ends.entrySet()) {
            var read = committed.get(end.getKey());
            long next = Math.max(requireNonNull(starts.get(end.getKey())).offset(), read == null ? 0 : read.offset());
            lag += Math.max(0, end.getValue().offset() - next);
        }
        return lag;
    }

    /** Looks before it creates, so that a user whose topics exist needs no right to create any. */
    private Future<Void> declare(String topic) {
        var wanted = new NewTopic(topic, Optional.of(partitions), Optional.empty());
        return describe(topic)
                .<Void>mapEmpty()
                .recover(failure -> failure.getCause() instanceof UnknownTopicOrPartitionException
                        ? ask(client -> client.createTopics(List.of(wanted)).all())
                        : failedFuture(failure))
                .recover(failure ->
                        failure.getCause() instanceof TopicExistsException ? succeededFuture() : failedFuture(failure));
    }

    private Future<TopicDescription> describe(String topic) {
        return ask(client -> requireNonNull(
                client.describeTopics(List.of(topic)).topicNameValues().get(topic)));
    }

    private Future<Map<TopicPartition, ListOffsetsResultInfo>> offsets(TopicDescription topic, OffsetSpec which) {
        var wanted = topic.partitions().stream()
                .collect(toMap(each -> new TopicPartition(topic.name(), each.partition()), each -> which));
        return ask(client -> client.listOffsets(wanted).all());
    }

    private <T> Future<T> ask(Function<Admin, KafkaFuture<T>> request) {
        return admin.get().compose(client -> Future.fromCompletionStage(
                        request.apply(client).toCompletionStage(), vertx.getOrCreateContext())
                .recover(failure -> failedFuture(new Outage("Kafka at " + settings.servers() + " failed", failure))));
    }
}
