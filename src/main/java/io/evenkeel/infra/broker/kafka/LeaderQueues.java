package io.evenkeel.infra.broker.kafka;

import io.evenkeel.infra.broker.Pending;
import io.evenkeel.infra.broker.SendingThread;
import io.evenkeel.infra.broker.SilenceDetector;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.LeaderNotAvailableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Feeds one producer from a queue for each leader. A leader gets only its share of the producer's buffer, so one that hangs leaves room for
 * the others. The share also bounds memory, since the producer takes a whole batch's buffer for each partition that has a record.
 */
final class LeaderQueues {
    private static final long BUFFER_BYTES = 32 << 20;
    private static final long MIN_SHARE_BYTES = 2 << 20;
    private static final long TURN_BYTES = 1 << 20;
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(100);

    interface Listener {
        /** With a failure, the messages that it hit are still open. */
        void finished(Handover handover, @Nullable Exception failure);

        /** The messages were not sent, because the producer does not know their topic yet. */
        void notReady(String topic, List<Pending> messages);

        /** Whether the rest of the cluster answers. */
        boolean isClusterUp();
    }

    private static final class Leader {
        /** For each partition, the messages of each call. The partitions take turns. */
        final Map<TopicPartition, Deque<List<Pending>>> waiting = new LinkedHashMap<>();

        final Set<Handover> open = new HashSet<>();
        final SilenceDetector silence = new SilenceDetector();
        long bytes;
    }

    private final SendingThread thread;
    private final NonBlockingProducer producer;
    private final KafkaRecords records;
    private final int batchBytes;
    private final boolean ordered;
    private final Listener listener;
    private final Map<Integer, Leader> leaders = new HashMap<>();
    private boolean checkScheduled;

    LeaderQueues(SendingThread thread, KafkaSettings settings, String source, boolean ordered, Listener listener) {
        this.thread = thread;
        this.producer = ordered
                ? new NonBlockingProducer(settings, settings.orderedProducer(), Duration.ZERO)
                : new NonBlockingProducer(settings, settings.producer(), Duration.ofSeconds(1));
        this.records = new KafkaRecords(source);
        this.batchBytes = settings.batchBytes();
        this.ordered = ordered;
        this.listener = listener;
    }

    NonBlockingProducer producer() {
        return producer;
    }

    /** The messages go to the producer in one piece and in their order, or not at all. */
    void add(int leaderId, TopicPartition partition, List<Pending> messages) throws Exception {
        var leader = leaders.computeIfAbsent(leaderId, id -> new Leader());
        leader.waiting.computeIfAbsent(partition, none -> new ArrayDeque<>()).add(messages);
        feed(leader);
    }

    static boolean hasLeader(PartitionInfo partition) {
        return partition.leader() != null && !partition.leader().isEmpty();
    }

    private void feed(Leader leader) throws Exception {
        if (leader.silence.isSilent() && listener.isClusterUp()) {
            leader.waiting.forEach((partition, calls) -> {
                var silent = KafkaErrors.unavailable(partition, "has a leader that does not answer");
                calls.forEach(messages -> Pending.answer(messages, silent));
            });
            leader.waiting.clear();
        }
        long share = Math.max(MIN_SHARE_BYTES, BUFFER_BYTES / Math.max(2, leaders.size()));
        while (leader.bytes < share && !leader.waiting.isEmpty()) {
            var next = takeTurn(leader);
            if (producer.partitions(next.partition().topic()).isEmpty()) {
                listener.notReady(next.partition().topic(), next.messages());
            } else {
                handOver(leader, next);
            }
        }
    }

    /** Joins the small calls that wait for one partition, so that they share a batch. */
    private static Handover takeTurn(Leader leader) {
        var first = leader.waiting.entrySet().iterator().next();
        var partition = first.getKey();
        var calls = first.getValue();
        var messages = new ArrayList<Pending>();
        long bytes = 0;
        while (!calls.isEmpty() && bytes < TURN_BYTES) {
            bytes += Handover.bytes(calls.getFirst());
            messages.addAll(calls.removeFirst());
        }
        leader.waiting.remove(partition);
        if (!calls.isEmpty()) {
            leader.waiting.put(partition, calls);
        }
        return new Handover(partition, messages, bytes);
    }

    private void handOver(Leader leader, Handover handover) throws Exception {
        var client = producer.client();
        leader.open.add(handover);
        leader.bytes += handover.bytes() + batchBytes;
        leader.silence.opened();
        handover.send(
                client,
                records,
                ordered ? () -> producer.abort(client) : null,
                () -> thread.execute(() -> finished(leader, handover)));
        scheduleCheck();
    }

    private void finished(Leader leader, Handover handover) throws Exception {
        var failure = handover.failure();
        if (handover.wasAnswered()) {
            leader.silence.answered();
        } else if (failure instanceof TimeoutException && leader.open.contains(handover)) {
            leader.silence.timedOut();
        }
        release(leader, handover, failure);
        feed(leader);
    }

    private void release(Leader leader, Handover handover, @Nullable Exception failure) {
        if (leader.open.remove(handover)) {
            leader.bytes -= handover.bytes() + batchBytes;
            leader.silence.closed();
            listener.finished(handover, failure);
        }
    }

    private void scheduleCheck() {
        if (!checkScheduled) {
            checkScheduled = true;
            thread.schedule(CHECK_INTERVAL, this::check);
        }
    }

    /** The producer keeps a record until it times out if its topic is deleted or loses its leader. Such a record gives up its share here. */
    private void check() throws Exception {
        checkScheduled = false;
        if (leaders.values().stream().anyMatch(leader -> !leader.open.isEmpty())) {
            scheduleCheck();
        }
        for (var leader : leaders.values()) {
            for (var handover : List.copyOf(leader.open)) {
                if (handover.hasProgressed()) {
                    leader.silence.answered();
                } else if (handover.isSlow() && !hasLeader(handover.partition())) {
                    release(leader, handover, new LeaderNotAvailableException("It has no leader"));
                }
            }
            feed(leader);
        }
    }

    private boolean hasLeader(TopicPartition partition) throws Exception {
        return producer.partitions(partition.topic()).stream()
                .anyMatch(each -> each.partition() == partition.partition() && hasLeader(each));
    }
}
