package io.evenkeel.app.http;

import io.evenkeel.infra.async.Futures;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Cuts a connection that has not completed a request for a while, whether it is idle, trickling one in, or not reading its answer. One
 * whose answer we are still working on stays, however long that takes, as an audit may.
 */
final class Connections {
    private static final Duration SWEEP = Duration.ofSeconds(1);

    private static final class Use {
        private long since = System.nanoTime();
        private int working;
    }

    private final Duration patience;
    private final Map<HttpConnection, Use> open = new HashMap<>();

    Connections(Vertx vertx, Duration patience) {
        this.patience = patience;
        vertx.setPeriodic(SWEEP.toMillis(), ignored -> sweep());
    }

    void accept(HttpConnection connection) {
        open.put(connection, new Use());
        // A client that breaks off is its own business, and no reason to log.
        connection.exceptionHandler(ignored -> {}).closeHandler(ignored -> open.remove(connection));
    }

    <T> Future<T> whileWorking(HttpConnection connection, Supplier<Future<T>> work) {
        var use = open.getOrDefault(connection, new Use());
        use.working++;
        return Futures.attempt(work).onComplete(ignored -> {
            use.working--;
            use.since = System.nanoTime();
        });
    }

    private void sweep() {
        long now = System.nanoTime();
        open.entrySet().stream()
                .filter(each -> each.getValue().working == 0 && now - each.getValue().since > patience.toNanos())
                .map(Map.Entry::getKey)
                .toList()
                .forEach(Connections::cut);
    }

    /** Closing would first wait for all that was written to be read. This goes past every handler, TLS too, straight to the socket. */
    private static void cut(HttpConnection connection) {
        var channel = ((ConnectionBase) connection).channel();
        channel.unsafe().close(channel.voidPromise());
    }
}
