package io.evenkeel.bench;

import static java.util.stream.Collectors.toMap;

import io.evenkeel.support.Unchecked;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** What the harness asks of the broker. */
final class Kafka implements AutoCloseable {
    private static final int PARTITIONS = 4;

    final String address;
    private final Admin admin;

    Kafka(String address) {
        this.address = address;
        this.admin = Admin.create(Map.of("bootstrap.servers", address));
    }

    void create(String namespace) {
        Unchecked.get(admin.createTopics(topics(namespace).stream()
                        .map(topic -> new NewTopic(topic, PARTITIONS, (short) 1))
                        .toList())
                .all()::get);
    }

    void delete(String namespace) {
        Unchecked.get(admin.deleteTopics(topics(namespace)).all()::get);
    }

    /** How many messages the topic has been sent. */
    long size(String topic) {
        var ends =
                admin.listOffsets(partitions(topic).stream().collect(toMap(each -> each, each -> OffsetSpec.latest())));
        return Unchecked.get(() -> ends.all().get()).values().stream()
                .mapToLong(end -> end.offset())
                .sum();
    }

    /** Reads the whole topic, so that a repeat cannot stand in for a message that is missing. */
    long distinctKeys(String topic) {
        var keys = new HashSet<String>();
        try (var consumer = subscribe(topic)) {
            for (long left = size(topic); left > 0; ) {
                var records = consumer.poll(Duration.ofSeconds(1));
                records.forEach(record -> keys.add(record.key()));
                left -= records.count();
            }
        }
        return keys.size();
    }

    KafkaConsumer<String, String> subscribe(String topic) {
        var consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", address, "auto.offset.reset", "earliest", "max.poll.records", 10_000),
                new StringDeserializer(),
                new StringDeserializer());
        consumer.assign(partitions(topic));
        return consumer;
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    private static List<String> topics(String namespace) {
        return List.of(namespace + "-orders", namespace + "-replies");
    }

    private static List<TopicPartition> partitions(String topic) {
        return IntStream.range(0, PARTITIONS)
                .mapToObj(i -> new TopicPartition(topic, i))
                .toList();
    }
}
