package io.evenkeel.pattern.outbox;

import io.evenkeel.infra.destination.Receipt;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What becomes of each row of one batch: deleted, parked, or left for the next batch. It does no I/O. */
final class Settlement {
    /** After the first refusal a message is tried this many times more, each after twice the delay. */
    static final int RETRIES = 5;

    private final Map<Lane, Long> firstParked;
    private final Duration firstRetry;
    private final List<Waves.Progress> sendable = new ArrayList<>();
    private final List<OutboxRow> sent = new ArrayList<>();
    private final Map<Wait, List<OutboxRow>> parked = new HashMap<>();
    private final List<Lane> unblocked = new ArrayList<>();

    /**
     * Sorts the rows into lanes, and sets aside those that may not be sent now.
     *
     * @param firstParked the lowest parked id of each lane that has parked rows
     */
    Settlement(List<OutboxRow> rows, Map<Lane, Long> firstParked, Predicate<String> topicIsAway, Duration firstRetry) {
        this.firstParked = firstParked;
        this.firstRetry = firstRetry;
        var lanes = new LinkedHashMap<Lane, List<OutboxRow>>();
        for (var row : rows) {
            if (topicIsAway.test(row.topic())) {
                park(List.of(row), new Wait.ForTopic());
            } else if (row.id() > firstParked.getOrDefault(row.lane(), Long.MAX_VALUE)) {
                park(List.of(row), new Wait.Behind());
            } else {
                lanes.computeIfAbsent(row.lane(), lane -> new ArrayList<>()).add(row);
            }
        }
        lanes.values().forEach(lane -> sendable.add(new Waves.Progress(lane)));
    }

    List<Waves.Progress> sendable() {
        return sendable;
    }

    /** Takes in what the broker said. Call it once, after the waves. */
    void conclude() {
        for (var lane : sendable) {
            sent.addAll(lane.sent());
            var unsent = lane.unsent();
            if (lane.last().status() == Receipt.Status.REFUSED
                    || lane.last().status() == Receipt.Status.KEY_UNAVAILABLE) {
                park(unsent.subList(0, 1), waitAfter(lane.last(), unsent.get(0)));

                park(unsent.subList(1, unsent.size()), new Wait.Behind());
            } else if (lane.last().status() == Receipt.Status.TOPIC_UNAVAILABLE) {
                park(unsent, new Wait.ForTopic());
            } else if (unsent.isEmpty()
                    && firstParked.containsKey(lane.sent().get(0).lane())) {
                unblocked.add(lane.sent().get(0).lane());
            }
        }
    }

    List<OutboxRow> sent() {
        return sent;
    }

    Map<Wait, List<OutboxRow>> parked() {
        return parked;
    }

    /** The rows that leave the outbox: those the broker has, and those that are parked. */
    List<OutboxRow> leaving() {
        return Stream.concat(sent.stream(), parked.values().stream().flatMap(List::stream))
                .toList();
    }

    /** The lanes whose parked rows have nothing ahead of them any more. */
    List<Lane> unblocked() {
        return unblocked;
    }

    private Wait waitAfter(Receipt receipt, OutboxRow row) {
        if (receipt.status() == Receipt.Status.KEY_UNAVAILABLE) {
            return new Wait.ForKey(firstRetry.multipliedBy(2));
        }
        return row.attempts() < RETRIES
                ? new Wait.Retry(firstRetry.multipliedBy(1L << row.attempts()), receipt.error())
                : new Wait.Dead(receipt.error());
    }

    private void park(List<OutboxRow> rows, Wait wait) {
        if (!rows.isEmpty()) {
            parked.computeIfAbsent(wait, ignored -> new ArrayList<>()).addAll(rows);
        }
    }
}
