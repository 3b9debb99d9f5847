package io.evenkeel.pattern.outbox;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.Backoff;
import io.evenkeel.pattern.outbox.OutboxStore.Waiting;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The rows that the poller has decided to park, until their move is known to be committed.
 *
 * <p>After a parking that failed, or may have, no one knows which table has the rows. So their keys send nothing, and their new rows line up
 * here, until the same parking has been repeated with success. Other keys go on meanwhile.
 */
final class PendingParking {
    private static final String SUBJECT = WorkerContext.subject("parking");

    private final WorkerContext context;
    private final Consumer<Set<OrderingKey>> onParked;
    private final Backoff backoff;
    private List<Waiting> rows = new ArrayList<>();
    private Set<OrderingKey> keys = new HashSet<>();

    PendingParking(WorkerContext context, Consumer<Set<OrderingKey>> onParked) {
        this.context = context;
        this.onParked = onParked;
        this.backoff = new Backoff(context.scheduler());
    }

    /** The reason counts only for a key's first row. */
    void add(OutboxRow row, ParkReason reason) {
        rows.add(new Waiting(row.id(), row.key(), keys.add(row.key()) ? reason : ParkReason.BEHIND));
    }

    boolean has(OrderingKey key) {
        return !keys.isEmpty() && keys.contains(key);
    }

    boolean isEmpty() {
        return rows.isEmpty();
    }

    boolean isFull() {
        return rows.size() >= context.setup().limits().unwrittenRows();
    }

    RowIds ids() {
        return RowIds.of(rows.stream().map(Waiting::id).toList());
    }

    /** Tries to park the rows, unless it is backing off. It never fails. Nothing may be added, and no scan may run, until it completes. */
    Future<Void> write() {
        if (rows.isEmpty() || backoff.isPaused()) {
            return succeededFuture();
        }
        return context.store().park(context.lease(), rows).transform(result -> {
            if (result.succeeded()) {
                backoff.succeeded();
                context.setup().troubles().clear(SUBJECT);
                onParked.accept(keys);
                rows = new ArrayList<>();
                keys = new HashSet<>();
            } else {
                backoff.failed();
                context.setup().troubles().report(SUBJECT, result.cause());
            }
            return succeededFuture();
        });
    }

    void close() {
        context.setup().troubles().forget(SUBJECT);
    }
}
