package io.evenkeel.shop.order;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.Futures;
import io.evenkeel.shop.messages.Order;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * Callers who wait for an order to settle. A change made on this node reaches them over the event bus at once; one
 * made on another node is found by a query that all of them share.
 */
final class Waiters {
    static final String CHANGED = "order.changed";
    private static final Duration POLL = Duration.ofMillis(25);
    private static final Duration LAST_LOOK = Duration.ofMillis(250);
    private static final int MAX_WAITERS = 10_000;

    /** {@code version} is the one that the caller has seen or made. */
    private record Waiter(long version, long since, long until, Promise<Order> answer) {}

    /** Versions of orders that have just been committed. */
    record Changed(List<Order> orders) {}

    private final OrderQueries queries;
    private final Map<String, List<Waiter>> waiters = new HashMap<>();
    private int count;
    private boolean closed;

    Waiters(OrderQueries queries) {
        this.queries = queries;
    }

    /** The order once it has settled, or as it is when {@code patience} runs out. Waiting is a preference, so it never fails. */
    Future<Order> await(Order order, Duration patience) {
        if (order.settled() || patience.isZero() || closed || count >= MAX_WAITERS) {
            return succeededFuture(order);
        }
        long now = System.nanoTime();
        var waiter = new Waiter(order.version(), now, now + patience.toNanos(), Promise.promise());
        waiters.computeIfAbsent(order.id(), id -> new ArrayList<>()).add(waiter);
        count++;
        return waiter.answer()
                .future()
                .timeout(patience.plus(LAST_LOOK).toMillis(), TimeUnit.MILLISECONDS)
                .otherwise(order);
    }

    void hear(Changed changed) {
        if (count > 0) {
            changed.orders().forEach(this::offer);
        }
    }

    /** One look, to be run in a {@link Loop}. */
    Future<Duration> poll() {
        long now = System.nanoTime();
        idsWhere(waiter -> now - waiter.until() >= 0)
                .forEach(id -> answer(id, waiter -> now - waiter.until() >= 0, queries.find(id)));
        var slow = idsWhere(waiter -> now - waiter.since() >= POLL.toNanos());
        if (slow.isEmpty()) {
            return succeededFuture(POLL);
        }
        // The rest grows with the query, so that many waiters do not slow the orders they wait for.
        return queries.settledAmong(slow).compose(ids -> {
            var rest = POLL.plusNanos(4 * (System.nanoTime() - now));
            return Futures.each(ids.stream().filter(waiters::containsKey).toList(), id -> queries.find(id)
                            .onSuccess(this::offer)
                            .mapEmpty()
                            .otherwiseEmpty())
                    .map(rest);
        });
    }

    /** Answers all who wait with what is known now. */
    Future<Void> close() {
        closed = true;
        idsWhere(waiter -> true).forEach(id -> answer(id, waiter -> true, queries.find(id)));
        return succeededFuture();
    }

    /** News of a version may come after a later one has unsettled the order again. It is no answer to those who wait on that one. */
    private void offer(Order order) {
        if (order.settled()) {
            answer(order.id(), waiter -> waiter.version() < order.version(), succeededFuture(order));
        }
    }

    private List<String> idsWhere(Predicate<Waiter> condition) {
        return waiters.entrySet().stream()
                .filter(entry -> entry.getValue().stream().anyMatch(condition))
                .map(Map.Entry::getKey)
                .toList();
    }

    private void answer(String id, Predicate<Waiter> whom, Future<Order> order) {
        var ofOrder = waiters.get(id);
        if (ofOrder != null) {
            var answered = ofOrder.stream().filter(whom).toList();
            ofOrder.removeIf(whom);
            count -= answered.size();
            if (ofOrder.isEmpty()) {
                waiters.remove(id);
            }
            answered.forEach(waiter -> order.onComplete(waiter.answer()));
        }
    }
}
