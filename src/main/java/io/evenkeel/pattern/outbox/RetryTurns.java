package io.evenkeel.pattern.outbox;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.Deadline;
import io.evenkeel.pattern.outbox.OutboxStore.Turn;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Whose turn it is among the retrier's queues. It goes through the store's list of queues again and again, and paces those that keep failing. */
final class RetryTurns {
    private static final int TURNS_PER_READ = 64;
    private static final int MAX_WAITING = 2_000;

    private static final Duration BETWEEN_PAGES = Duration.ofMillis(5);
    private static final Duration BETWEEN_LISTINGS = Duration.ofMillis(125);

    /** An unavailable topic is probed this often. With many of them it is rarer, so that all together get 500 probes a second. */
    private static final Duration PROBE_INTERVAL = Duration.ofMillis(200);

    private static final Duration PROBE_COST = Duration.ofMillis(2);

    /** Each unavailable key pauses its queue for this long, so that a topic's keys are tried 2,000 times a second at most. */
    private static final Duration FAILURE_COST = Duration.ofNanos(500_000);

    private final WorkerContext context;
    private final Set<RetryQueue> waiting = new LinkedHashSet<>();
    private final Map<RetryQueue, Deadline> pauses = new HashMap<>();
    private @Nullable Buffer listedUpTo;
    private Deadline nextPage;

    RetryTurns(WorkerContext context) {
        this.context = context;
        this.nextPage = context.scheduler().deadline(Duration.ZERO);
    }

    /** For a queue that may have a key due. One that is left out here is found by the next listing. */
    void offer(RetryQueue queue) {
        if (waiting.size() < MAX_WAITING && !isPaused(queue)) {
            waiting.add(queue);
        }
    }

    /** Reads the next page of the list, if it is time for that. */
    Future<Void> list() {
        if (!nextPage.hasPassed() || waiting.size() > MAX_WAITING / 2) {
            return succeededFuture();
        }
        return context.store()
                .dueQueues(context.lease().shards(), listedUpTo)
                .onSuccess(page -> {
                    page.queues().forEach(this::offer);
                    listedUpTo = page.next().orElse(null);
                    nextPage = context.scheduler().deadline(listedUpTo == null ? BETWEEN_LISTINGS : BETWEEN_PAGES);
                    if (listedUpTo == null) {
                        pauses.values().removeIf(Deadline::hasPassed);
                    }
                })
                .mapEmpty();
    }

    /** The queues that have waited longest. A queue comes up again only once it is offered again. */
    List<Turn> take() {
        var turns = new ArrayList<Turn>();
        for (var queues = waiting.iterator(); queues.hasNext() && turns.size() < TURNS_PER_READ; ) {
            var queue = queues.next();
            queues.remove();
            if (!isPaused(queue)) {
                turns.add(new Turn(queue, context.health().isDown() || isProbed(queue)));
                if (isProbed(queue)) {
                    var shared = PROBE_COST.multipliedBy(context.health().troubledTopics());
                    pause(queue, shared.compareTo(PROBE_INTERVAL) > 0 ? shared : PROBE_INTERVAL);
                }
            }
        }
        return turns;
    }

    /** For a topic that has just acknowledged a message. */
    void resume(Buffer topic) {
        var queue = new RetryQueue(topic, false);
        pauses.remove(queue);
        offer(queue);
    }

    void chargeFailure(Buffer topic) {
        pause(new RetryQueue(topic, true), FAILURE_COST);
    }

    /** How long there is nothing to do. */
    Duration rest() {
        return waiting.isEmpty() ? nextPage.left() : Duration.ZERO;
    }

    private boolean isProbed(RetryQueue queue) {
        return context.health().isUnavailable(queue.topic());
    }

    private boolean isPaused(RetryQueue queue) {
        var pause = pauses.get(queue);
        return pause != null && !pause.hasPassed();
    }

    /** Adds to any pause that the queue has. */
    private void pause(RetryQueue queue, Duration length) {
        var earlier = pauses.get(queue);
        pauses.put(queue, context.scheduler().deadline(earlier == null ? length : length.plus(earlier.left())));
    }
}
