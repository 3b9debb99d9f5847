package io.evenkeel.infra.broker;

import io.evenkeel.infra.async.ErrorKind;
import io.evenkeel.infra.async.Outage;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A broker's client that is made when first needed. Making it may fail, as when the broker is unavailable or its name does not resolve
 * yet; then the next use tries again. One thread makes the client, and any thread may close it.
 */
public final class LazyClient<T> {
    private final String broker;
    private final Callable<T> make;
    private final BlockingClient.Action<T> close;
    private final AtomicReference<@Nullable T> client = new AtomicReference<>();
    private volatile boolean closed;

    public LazyClient(String broker, Callable<T> make, BlockingClient.Action<T> close) {
        this.broker = broker;
        this.make = make;
        this.close = close;
    }

    public T get() throws Exception {
        var made = client.get();
        if (made == null && !closed) {
            made = make.call();
            client.set(made);
        }
        if (made == null || closed) {
            discard();
            throw new Outage(ErrorKind.BROKER_UNREACHABLE, "The client of " + broker + " is closed");
        }
        return made;
    }

    public @Nullable T ifMade() {
        return client.get();
    }

    /** For a client that its user closes. Returns false if the client was forgotten before. The next use makes a new one. */
    public boolean forget(T closing) {
        return client.compareAndSet(closing, null);
    }

    /** Closes the client, if there is one. The next use makes a new one. */
    public void discard() throws Exception {
        var old = client.getAndSet(null);
        if (old != null) {
            close.on(old);
        }
    }

    /** Closes the client for good. */
    public void close() throws Exception {
        closed = true;
        discard();
    }
}
