package io.evenkeel.infra.broker.rocketmq;

import io.vertx.core.buffer.Buffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.remoting.exception.RemotingException;

/**
 * Which queue a key belongs to, and the writable queues for half messages, which must be sent while a caller waits. It blocks while it asks
 * the name server, which it does once in a while for each topic.
 */
final class Queues {
    private static final Duration FRESH = Duration.ofSeconds(2);

    private static final int MAX_TOPICS = 10_000;

    private record Route(List<MessageQueue> queues, long asked) {}

    private final Map<String, Route> routes = new HashMap<>();

    /** While the name server is away, the last route stands: the broker may be well. */
    List<MessageQueue> of(DefaultMQProducer producer, String topic) throws MQClientException {
        var route = routes.get(topic);
        if (route == null || System.nanoTime() - route.asked() > FRESH.toNanos()) {
            List<MessageQueue> queues;
            try {
                queues = producer.fetchPublishMessageQueues(topic).stream()
                        .sorted()
                        .toList();
            } catch (MQClientException e) {
                if (route == null || !(e.getCause() instanceof RemotingException)) {
                    throw e;
                }
                queues = route.queues();
            }
            if (routes.size() >= MAX_TOPICS) {
                routes.clear();
            }
            route = new Route(queues, System.nanoTime());
            routes.put(topic, route);
        }
        return route.queues();
    }

    /** By CRC32, which a subscriber in any language can compute too. */
    static MessageQueue pick(List<MessageQueue> queues, Buffer key) {
        var crc = new CRC32();
        crc.update(key.getBytes());
        return queues.get((int) (crc.getValue() % queues.size()));
    }
}
