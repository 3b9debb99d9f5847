package io.evenkeel.pattern.outbox;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.Deadline;
import io.evenkeel.infra.async.Loop;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Commits what has become of sent rows while the next are being sent, so that no message waits for that commit. Many changes share one
 * transaction. A write that fails is repeated until it succeeds, so a database in trouble causes no repeated messages.
 */
final class BackgroundWriter<T> {
    /** So many rows are written without waiting for more. */
    private static final int ENOUGH_ROWS = 2_048;

    private static final Duration IDLE_REST = Duration.ofMinutes(1);

    private final WorkerContext context;
    private final Duration delay;
    private final Function<List<T>, Future<Void>> write;
    private final Runnable onWritten;
    private final Loop loop;
    private final List<T> unwritten = new ArrayList<>();
    private int rows;
    private Deadline due;

    /** A change waits up to {@code delay} for others to share its transaction. */
    BackgroundWriter(
            WorkerContext context,
            String task,
            Duration delay,
            Function<List<T>, Future<Void>> write,
            Runnable onWritten) {
        this.context = context;
        this.delay = delay;
        this.write = write;
        this.onWritten = onWritten;
        this.due = context.scheduler().deadline(delay);
        this.loop = context.loop(task, this::step).start();
    }

    void add(T change, int changedRows) {
        boolean first = unwritten.isEmpty();
        if (first) {
            due = context.scheduler().deadline(delay);
        }
        unwritten.add(change);
        rows += changedRows;
        if (first || rows >= ENOUGH_ROWS) {
            loop.wake();
        }
    }

    /** The changes that are not known to be committed. */
    List<T> unwritten() {
        return unwritten;
    }

    boolean isFull() {
        return rows >= context.setup().limits().unwrittenRows();
    }

    /** Tries once more to write what is left. */
    Future<Void> close() {
        return loop.stop().compose(ignored -> unwritten.isEmpty() ? succeededFuture() : writeAll());
    }

    private Future<Duration> step() {
        if (unwritten.isEmpty()) {
            return succeededFuture(IDLE_REST);
        }
        return rows >= ENOUGH_ROWS || due.hasPassed() ? writeAll().map(Duration.ZERO) : succeededFuture(due.left());
    }

    private Future<Void> writeAll() {
        var changes = List.copyOf(unwritten);
        int writtenRows = rows;
        return write.apply(changes).andThen(result -> {
            if (result.succeeded()) {
                unwritten.subList(0, changes.size()).clear();
                rows -= writtenRows;
                due = context.scheduler().deadline(delay);
                onWritten.run();
            }
        });
    }
}
