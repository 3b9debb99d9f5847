package io.evenkeel.pattern.outbox;

import io.evenkeel.infra.async.Outage;
import io.evenkeel.infra.async.Troubles;
import io.evenkeel.infra.destination.Receipt;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Which topics the broker has turned down lately. Such a topic is left alone for a while, longer each time. */
final class TopicHealth {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
    private static final Duration LAST_PAUSE = Duration.ofSeconds(4);
    private static final int MAX_TOPICS = 10_000;

    private record Pause(long until, long length) {}

    private final Troubles troubles;
    private final Map<String, Pause> pauses = new HashMap<>();

    TopicHealth(Troubles troubles) {
        this.troubles = troubles;
    }

    boolean isAway(String topic) {
        var pause = pauses.get(topic);
        return pause != null && System.nanoTime() - pause.until() < 0;
    }

    /** Takes note of a batch. Each topic is judged by the worst that its lanes were told. */
    void observe(List<Waves.Progress> lanes) {
        var worst = new HashMap<String, Receipt>();
        for (var lane : lanes) {
            var row =
                    lane.unsent().isEmpty() ? lane.sent().get(0) : lane.unsent().get(0);
            worst.merge(
                    row.topic(),
                    lane.last(),
                    (one, other) -> one.status().compareTo(other.status()) >= 0 ? one : other);
        }
        worst.forEach(this::observe);
    }

    private void observe(String topic, Receipt receipt) {
        if (receipt.status() == Receipt.Status.ACKNOWLEDGED) {
            pauses.remove(topic);
            troubles.clear(subject(topic));
            return;
        }
        troubles.report(subject(topic), new Outage(receipt.error()));
        if (receipt.status() == Receipt.Status.TOPIC_UNAVAILABLE) {
            if (pauses.size() >= MAX_TOPICS) {
                pauses.clear();
            }
            var last = pauses.get(topic);
            long length = last == null ? FIRST_PAUSE.toNanos() : Math.min(2 * last.length(), LAST_PAUSE.toNanos());
            pauses.put(topic, new Pause(System.nanoTime() + length, length));
        }
    }

    /** A writer may have put anything in the name, and it goes to the log. */
    private static String subject(String topic) {
        return "topic " + topic.replaceAll("\\p{Cntrl}", "?");
    }
}
