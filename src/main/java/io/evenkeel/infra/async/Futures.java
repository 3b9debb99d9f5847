package io.evenkeel.infra.async;

import static io.vertx.core.Future.failedFuture;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The few ways to combine futures that Vert.x lacks. */
public final class Futures {
    private Futures() {}

    /** Turns an exception that {@code work} throws into a failed future. */
    public static <T> Future<T> attempt(Supplier<Future<T>> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            return failedFuture(e);
        }
    }

    /** Does the work for all items at once, and lists the results in the items' order. */
    public static <I, O> Future<List<O>> each(Collection<I> items, Function<I, Future<O>> work) {
        return Future.all(items.stream().map(work).toList()).map(all -> all.<O>list());
    }

    /**
     * Takes one step after another while the state says to go on, and gives the last state. A chain of futures would keep every step in
     * memory, and overflow the stack as it completes. The steps must really wait for something.
     */
    public static <S> Future<S> iterate(S start, Predicate<S> goOn, Function<S, Future<S>> step) {
        var last = Promise.<S>promise();
        iterate(start, goOn, step, last);
        return last.future();
    }

    private static <S> void iterate(S state, Predicate<S> goOn, Function<S, Future<S>> step, Promise<S> last) {
        if (goOn.test(state)) {
            attempt(() -> step.apply(state)).onComplete(next -> iterate(next, goOn, step, last), last::fail);
        } else {
            last.complete(state);
        }
    }

    /** Gives up on {@code future} with an outage that names {@code who} did not answer. */
    public static <T> Future<T> within(Duration limit, String who, Future<T> future) {
        return within(limit, who, ErrorKind.OTHER, future);
    }

    public static <T> Future<T> within(Duration limit, String who, ErrorKind kind, Future<T> future) {
        return future.timeout(limit.toMillis(), TimeUnit.MILLISECONDS)
                .recover(failure -> failedFuture(
                        failure instanceof TimeoutException
                                ? new Outage(kind, who + " did not answer within " + limit.toMillis() + " ms")
                                : failure));
    }

    /** Blocks a worker thread, where Vert.x's own {@code await} refuses to. The future must have a bound of its own. */
    public static <T> T join(Future<T> future) {
        try {
            return future.toCompletionStage().toCompletableFuture().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
