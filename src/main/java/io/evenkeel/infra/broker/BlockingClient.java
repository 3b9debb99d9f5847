package io.evenkeel.infra.broker;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.Outage;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A broker's blocking client, on a thread of its own. It is made when first needed. Making it may fail, as when the
 * broker is away or its name does not resolve yet; then the next use tries again. Every failure is an {@link Outage}.
 */
public final class BlockingClient<T> {
    public interface Call<T, R> {
        R on(T client) throws Exception;
    }

    public interface Action<T> {
        void on(T client) throws Exception;
    }

    private final Vertx vertx;
    private final String broker;
    private final Callable<T> make;
    private final Action<T> close;
    private final WorkerExecutor thread;
    private final AtomicReference<@Nullable T> client = new AtomicReference<>();
    private volatile boolean closed;

    /** {@code broker} is how errors name it. */
    public BlockingClient(Vertx vertx, String broker, Callable<T> make, Action<T> close) {
        this.vertx = vertx;
        this.broker = broker;
        this.make = make;
        this.close = close;
        this.thread = vertx.createSharedWorkerExecutor("broker-client-" + UUID.randomUUID(), 1);
    }

    /** Calls run one after another, and complete on the caller's context. */
    public <R> Future<R> call(Call<T, R> call) {
        return asOutage(thread.executeBlocking(() -> call.on(client()), false));
    }

    public Future<Void> run(Action<T> action) {
        return call(made -> {
                    action.on(made);
                    return true;
                })
                .mapEmpty();
    }

    /** For a call that only starts the work, and leaves it to the client's own threads to finish. */
    public <R> Future<R> start(Call<T, CompletionStage<R>> call) {
        var context = vertx.getOrCreateContext();
        return call(call).compose(stage -> asOutage(Future.fromCompletionStage(stage, context)));
    }

    /** Closes the client for good. */
    public Future<Void> close() {
        closed = true;
        return discard();
    }

    /** For a client that its user closes. Unless another has taken its place, the next call makes a new one. */
    public void forget(T closing) {
        client.compareAndSet(closing, null);
    }

    /** Closes the client, if there is one, from another thread, which frees a call that hangs. */
    private Future<Void> discard() {
        var old = client.getAndSet(null);
        return old == null
                ? succeededFuture()
                : vertx.executeBlocking(
                                () -> {
                                    close.on(old);
                                    return true;
                                },
                                false)
                        .<Void>mapEmpty()
                        .otherwiseEmpty();
    }

    /** Closes the client if {@code result} fails, as one that has failed once may never work again. The next call makes a new one. */
    public <R> Future<R> closeIfFailed(Future<R> result) {
        return result.recover(failure -> discard().transform(ignored -> failedFuture(failure)));
    }

    private T client() throws Exception {
        var made = client.get();
        if (made == null && !closed) {
            made = make.call();
            client.set(made);
        }
        if (made == null || closed) {
            discard();
            throw new Outage("The client of " + broker + " is closed");
        }
        return made;
    }

    private <R> Future<R> asOutage(Future<R> result) {
        return result.recover(
                failure -> failedFuture(failure instanceof Outage ? failure : new Outage(broker + " failed", failure)));
    }
}
