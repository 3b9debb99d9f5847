package io.evenkeel.infra.async;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/**
 * Shares one commit among many requests: what arrives while a batch is in flight forms the next. An idle batcher
 * starts at once. A full one refuses at once, and nothing waits in its queue for long. Use it from one context.
 */
public final class Batcher<I, O> {

    static final int MAX_BATCH_BYTES = 2 << 20;
    static final int MAX_QUEUED_ITEMS = 4_000;
    static final int MAX_QUEUED_BYTES = 16 << 20;
    private static final int WORTH_A_LANE = Integer.getInteger("worth", 64);
    private static final Duration MAX_WAIT = Duration.ofSeconds(2);
    private static final Duration SWEEP = Duration.ofMillis(250);
    private static final String OVERLOAD = "More requests are arriving than the database can commit";

    private record Waiting<I, O>(I item, int bytes, long since, Promise<O> answer) {}

    private final Context context;
    private final int batchSize;
    private final int lanes;
    private final ToIntFunction<I> weigh;
    private final Function<List<I>, Future<List<O>>> work;
    private final Deque<Waiting<I, O>> queue = new ArrayDeque<>();
    private long queuedBytes;
    private int inFlight;

    /**
     * Starts a batcher that lives as long as the verticle of {@code context}.
     *
     * @param weigh about how many bytes an item takes to write
     * @param work gives one result for each item, in order
     */
    public Batcher(Context context, int batchSize, ToIntFunction<I> weigh, Function<List<I>, Future<List<O>>> work) {
        this(context, batchSize, 1, weigh, work);
    }

    /** For items that share no rows, of which up to {@code lanes} batches may be in flight, so that one is prepared while another is flushed. */
    public Batcher(
            Context context,
            int batchSize,
            int lanes,
            ToIntFunction<I> weigh,
            Function<List<I>, Future<List<O>>> work) {
        this.lanes = lanes;
        this.context = context;
        this.batchSize = batchSize;
        this.weigh = weigh;
        this.work = work;
        context.owner().setPeriodic(SWEEP.toMillis(), ignored -> shedOverdue());
    }

    public Future<O> submit(I item) {
        if (queue.size() >= MAX_QUEUED_ITEMS || queuedBytes >= MAX_QUEUED_BYTES) {
            return failedFuture(new Outage(OVERLOAD));
        }
        var waiting = new Waiting<I, O>(item, weigh.applyAsInt(item), System.nanoTime(), Promise.promise());
        queue.add(waiting);
        queuedBytes += waiting.bytes();
        if (inFlight == 0 || (inFlight < lanes && queue.size() >= WORTH_A_LANE)) {
            inFlight++;
            scheduleBatch();
        }
        return waiting.answer().future();
    }

    /** Goes to the back of the context's queue, so that requests that have already arrived get in. */
    private void scheduleBatch() {
        context.runOnContext(ignored -> runBatch());
    }

    private void runBatch() {
        if (queue.size() < (inFlight == 1 ? 1 : WORTH_A_LANE)) {
            inFlight--;
            return;
        }
        var batch = new ArrayList<Waiting<I, O>>();
        for (long bytes = 0; !queue.isEmpty() && batch.size() < batchSize && bytes < MAX_BATCH_BYTES; ) {
            bytes += queue.element().bytes();
            batch.add(take());
        }

        Bisection.run(batch, this::answer, (culprit, failure) -> fail(List.of(culprit), failure))
                .recover(outage -> fail(batch, outage))
                .onComplete(ignored -> scheduleBatch());
    }

    private Future<Void> answer(List<Waiting<I, O>> batch) {
        return work.apply(batch.stream().map(Waiting::item).toList())
                .onSuccess(results -> {
                    for (int i = 0; i < batch.size(); i++) {
                        batch.get(i).answer().complete(results.get(i));
                    }
                })
                .mapEmpty();
    }

    private Future<Void> fail(List<Waiting<I, O>> batch, Throwable failure) {
        batch.forEach(waiting -> waiting.answer().tryFail(failure));
        return succeededFuture();
    }

    private void shedOverdue() {
        long now = System.nanoTime();
        while (!queue.isEmpty() && now - queue.element().since() > MAX_WAIT.toNanos()) {
            take().answer().fail(new Outage(OVERLOAD));
        }
    }

    private Waiting<I, O> take() {
        var first = queue.remove();
        queuedBytes -= first.bytes();
        return first;
    }
}
