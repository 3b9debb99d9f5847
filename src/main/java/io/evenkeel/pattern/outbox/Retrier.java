package io.evenkeel.pattern.outbox;

import static io.evenkeel.pattern.outbox.WorkerContext.BUSY_REST;
import static io.vertx.core.Future.succeededFuture;
import static java.util.stream.Collectors.toSet;

import io.evenkeel.infra.async.Loop;
import io.evenkeel.infra.destination.Receipt.Status;
import io.evenkeel.pattern.outbox.OrderedSender.StoppedKey;
import io.evenkeel.pattern.outbox.OutboxStore.Due;
import io.evenkeel.pattern.outbox.OutboxStore.Progress;
import io.evenkeel.pattern.outbox.OutboxStore.Turn;
import io.evenkeel.pattern.outbox.OutboxStore.Waiting;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Sends parked rows straight from the parked table, with a window of its own, taking turns among topics and keys. Rows never go back to the
 * outbox. Once a key has no parked row left, the poller sends its new rows again.
 */
final class Retrier {
    private static final Duration UNAVAILABLE_RETRY = Duration.ofSeconds(2);

    /** Rows that have left the window, and what to record about them. */
    private record Change(RowIds sent, List<OrderingKey> sentKeys, List<Waiting> waiting) {}

    private final WorkerContext context;
    private final RetryTurns turns;
    private final OrderedSender sender;
    private final BackgroundWriter<Change> writer;
    private final Loop loop;

    /** For each key, how many of its rows have been read and are not finished with. Such a key is not read again. */
    private final Map<OrderingKey, Integer> openRows = new HashMap<>();

    private final List<Change> recorded = new ArrayList<>();

    Retrier(WorkerContext context) {
        this.context = context;
        this.turns = new RetryTurns(context);
        this.sender = new OrderedSender(context, this::wakeIfWindowMoves);
        this.writer = new BackgroundWriter<>(context, "retry results", Duration.ZERO, this::record, this::wake);
        this.loop = context.loop("retries", this::step).start();
    }

    /** Whether it may still send a row of the key, even one that an operator has just discarded or deleted. */
    boolean has(OrderingKey key) {
        return !openRows.isEmpty() && openRows.containsKey(key);
    }

    /** For keys that may have a new head. */
    void wakeFor(Set<OrderingKey> keys) {
        keys.stream().map(OrderingKey::topic).distinct().forEach(topic -> turns.offer(new RetryQueue(topic, false)));
        wake();
    }

    /** Waits a little for the sends in flight, and records their results. */
    Future<Void> stop() {
        return loop.stop().compose(ignored -> sender.close()).compose(ignored -> {
            collect();
            return writer.close();
        });
    }

    /** Keys are closed only here, between two reads, so that no read can return rows that were finished with while it ran. */
    private Future<Duration> step() {
        closeRecorded();
        collect();
        if (!sender.wantsRows() || writer.isFull()) {
            return succeededFuture(BUSY_REST);
        }
        return turns.list().compose(ignored -> read(turns.take())).map(ignored -> {
            var rest = turns.rest();
            return sender.isEmpty() || rest.compareTo(BUSY_REST) < 0 ? rest : BUSY_REST;
        });
    }

    private Future<Void> read(List<Turn> taken) {
        if (taken.isEmpty()) {
            return succeededFuture();
        }
        var skip = new ArrayList<>(sender.ids());
        for (var change : writer.unwritten()) {
            skip.add(change.sent());
            skip.add(RowIds.of(change.waiting().stream().map(Waiting::id).toList()));
        }
        return context.store()
                .due(context.lease().shards(), taken, RowIds.union(skip))
                .map(due -> {
                    send(taken, due);
                    return null;
                });
    }

    private void send(List<Turn> taken, Due due) {
        var rows = due.rows().stream().filter(row -> !has(row.key())).toList();
        rows.forEach(row -> openRows.merge(row.key(), 1, Integer::sum));
        sender.send(rows);
        var served = rows.stream().map(row -> row.key().topic()).collect(toSet());
        var queues = taken.stream().map(Turn::queue).toList();
        if (due.cutShort() && !rows.isEmpty()) {
            queues.stream().filter(queue -> !served.contains(queue.topic())).forEach(turns::offer);
        }
        queues.stream().filter(queue -> served.contains(queue.topic())).forEach(turns::offer);
    }

    private void collect() {
        var outcome = sender.collect();
        var waiting = new ArrayList<Waiting>();
        outcome.stopped().forEach(key -> noteStopped(key, waiting));
        var sentKeys = outcome.sent().stream()
                .flatMap(List::stream)
                .map(OutboxRow::key)
                .toList();
        if (!sentKeys.isEmpty() || !waiting.isEmpty()) {
            var sent =
                    RowIds.union(outcome.sent().stream().map(RowIds::ofOneRead).toList());
            writer.add(new Change(sent, sentKeys, waiting), sentKeys.size() + waiting.size());
        }
        sentKeys.stream().map(OrderingKey::topic).distinct().forEach(turns::resume);
    }

    /** Nothing is written if the trouble is not the key's own, so probing a missing topic only reads. */
    private void noteStopped(StoppedKey key, List<Waiting> waiting) {
        var head = key.rows().get(0);
        var reason = key.stop()
                .reasonFor(head, context.setup().polling().firstRetry(), UNAVAILABLE_RETRY)
                .filter(any -> !key.stop().is(Status.TOPIC_UNAVAILABLE));
        reason.ifPresent(why -> waiting.add(new Waiting(head.id(), key.key(), why)));
        close(key.key(), key.rows().size() - (reason.isPresent() ? 1 : 0));
        if (key.stop().is(Status.KEY_UNAVAILABLE) || key.stop() instanceof Stop.Slow) {
            turns.chargeFailure(key.key().topic());
        }
    }

    private Future<Void> record(List<Change> changes) {
        var progress = new Progress(
                RowIds.union(changes.stream().map(Change::sent).toList()),
                changes.stream().flatMap(change -> change.sentKeys().stream()).collect(toSet()),
                changes.stream().flatMap(change -> change.waiting().stream()).toList());
        return context.store().recordProgress(context.lease(), progress).map(ignored -> {
            recorded.addAll(changes);
            return null;
        });
    }

    private void closeRecorded() {
        for (var change : recorded) {
            change.sentKeys().forEach(key -> close(key, 1));
            change.waiting().forEach(row -> close(row.key(), 1));
            change.sentKeys().stream().map(OrderingKey::topic).distinct().forEach(turns::resume);
        }
        recorded.clear();
    }

    private void close(OrderingKey key, int rows) {
        openRows.computeIfPresent(key, (same, open) -> open > rows ? open - rows : null);
    }

    private void wakeIfWindowMoves() {
        if (sender.hasFinishedRead()) {
            wake();
        }
    }

    private void wake() {
        loop.wake();
    }
}
