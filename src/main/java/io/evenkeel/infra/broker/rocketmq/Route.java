package io.evenkeel.infra.broker.rocketmq;

import static java.util.stream.Collectors.toSet;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.rocketmq.client.impl.factory.MQClientInstance;
import org.apache.rocketmq.common.MixAll;
import org.apache.rocketmq.common.constant.PermName;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.remoting.protocol.route.BrokerData;
import org.apache.rocketmq.remoting.protocol.route.QueueData;
import org.apache.rocketmq.remoting.protocol.route.TopicRouteData;

/**
 * The queues of a topic. A key's queue depends on their number, so they include those of a master that is down or read-only.
 *
 * @param queues sorted
 * @param writable the masters, by name, that take messages now
 */
record Route(List<MessageQueue> queues, Set<String> writable) {
    static final Route NONE = new Route(List.of(), Set.of());

    /** The route after the name server's new answer. A master that the answer leaves out keeps the queues that it had. */
    Route update(String topic, TopicRouteData answer) {
        var masters = masters(answer.getBrokerDatas()).keySet();
        if (isStatic(answer)) {
            // The queues belong to logical brokers, and the client knows which master serves each.
            var all = fixedQueues(topic, answer);
            return new Route(all, all.stream().map(MessageQueue::getBrokerName).collect(toSet()));
        }
        var nowWritable = answer.getQueueDatas().stream()
                .filter(each -> PermName.isWriteable(each.getPerm()) && masters.contains(each.getBrokerName()))
                .map(QueueData::getBrokerName)
                .collect(toSet());
        if (answer.getOrderTopicConf() != null && !answer.getOrderTopicConf().isEmpty()) {
            return new Route(fixedQueues(topic, answer), nowWritable);
        }
        var listed =
                answer.getQueueDatas().stream().map(QueueData::getBrokerName).collect(toSet());
        var all = Stream.concat(
                queues.stream().filter(queue -> !listed.contains(queue.getBrokerName())),
                answer.getQueueDatas().stream().flatMap(each -> IntStream.range(0, each.getWriteQueueNums())
                        .mapToObj(id -> new MessageQueue(topic, each.getBrokerName(), id))));
        return new Route(all.sorted().toList(), nowWritable);
    }

    /** The same queues, none of which takes messages. */
    Route unwritable() {
        return new Route(queues, Set.of());
    }

    boolean hasWritableQueue() {
        return queues.stream().anyMatch(queue -> writable.contains(queue.getBrokerName()));
    }

    boolean isAllOn(Set<String> masters) {
        return queues.stream().allMatch(queue -> masters.contains(queue.getBrokerName()));
    }

    static boolean isStatic(TopicRouteData answer) {
        return answer.getTopicQueueMappingByBroker() != null
                && !answer.getTopicQueueMappingByBroker().isEmpty();
    }

    /** The address of each master by its name. A broker of which only a replica is up has none. */
    static Map<String, String> masters(Collection<BrokerData> brokers) {
        var addresses = new HashMap<String, String>();
        for (var broker : brokers) {
            var address = broker.getBrokerAddrs().get(MixAll.MASTER_ID);
            if (address != null) {
                addresses.put(broker.getBrokerName(), address);
            }
        }
        return addresses;
    }

    private static List<MessageQueue> fixedQueues(String topic, TopicRouteData answer) {
        return MQClientInstance.topicRouteData2TopicPublishInfo(topic, answer).getMessageQueueList().stream()
                .sorted()
                .toList();
    }
}
