package io.evenkeel.infra.broker.rocketmq;

import io.vertx.core.buffer.Buffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.message.MessageQueue;

/** Which queue a key belongs to. It blocks while it asks the name server, which it does once in a while for each topic. */
final class Queues {
    private static final Duration FRESH = Duration.ofSeconds(2);

    private final Map<String, List<MessageQueue>> byTopic = new HashMap<>();
    private long asked = System.nanoTime();

    List<MessageQueue> of(DefaultMQProducer producer, String topic) throws MQClientException {
        if (System.nanoTime() - asked > FRESH.toNanos()) {
            byTopic.clear();
            asked = System.nanoTime();
        }
        var queues = byTopic.get(topic);
        if (queues == null) {
            queues = producer.fetchPublishMessageQueues(topic).stream().sorted().toList();
            byTopic.put(topic, queues);
        }
        return queues;
    }

    /** By CRC32, which a subscriber in any language can compute too. */
    static MessageQueue pick(List<MessageQueue> queues, Buffer key) {
        var crc = new java.util.zip.CRC32();
        crc.update(key.getBytes());
        return queues.get((int) (crc.getValue() % queues.size()));
    }
}
