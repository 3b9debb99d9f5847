package io.evenkeel.app.http;

import io.evenkeel.infra.async.Futures;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Closes a connection that has not completed a request for a while, whether it is idle or trickling one in. One whose
 * answer we are still working on stays, however long that takes, as an audit may.
 */
final class Connections {
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final Duration SWEEP = Duration.ofSeconds(5);

    private static final class Use {
        private long since = System.nanoTime();
        private int working;
    }

    private final Map<HttpConnection, Use> open = new HashMap<>();

    Connections(Vertx vertx) {
        vertx.setPeriodic(SWEEP.toMillis(), ignored -> sweep());
    }

    void accept(HttpConnection connection) {
        open.put(connection, new Use());
        connection.closeHandler(ignored -> open.remove(connection));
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
                .filter(each -> each.getValue().working == 0 && now - each.getValue().since > PATIENCE.toNanos())
                .map(Map.Entry::getKey)
                .toList()
                .forEach(HttpConnection::close);
    }
}
