package io.evenkeel.infra.broker;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.Outage;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A blocking client that is made on a worker thread when first needed. Making it may fail, as when the broker's name
 * does not resolve yet; then the next use tries again.
 */
public final class Lazy<T> {
    private final Vertx vertx;
    private final Callable<T> make;
    private @Nullable Future<T> made;

    public Lazy(Vertx vertx, Callable<T> make) {
        this.vertx = vertx;
        this.make = make;
    }

    /** The client, on the caller's context. */
    public synchronized Future<T> get() {
        if (made == null || made.failed()) {
            made = vertx.executeBlocking(make, false)
                    .recover(failure -> failedFuture(new Outage("No connection to the broker", failure)));
        }
        return Future.fromCompletionStage(made.toCompletionStage(), vertx.getOrCreateContext());
    }

    /** Closes the client, if there is one. A later use makes a new one. */
    public synchronized Future<Void> close(Function<T, Future<Void>> close) {
        var old = made;
        made = null;
        return old == null ? succeededFuture() : old.compose(close).otherwiseEmpty();
    }
}
