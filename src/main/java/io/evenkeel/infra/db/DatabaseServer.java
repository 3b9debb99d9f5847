package io.evenkeel.infra.db;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.Futures;
import io.evenkeel.infra.async.Outage;
import io.evenkeel.infra.async.Troubles;
import io.vertx.core.Vertx;
import io.vertx.mysqlclient.MySQLConnection;
import io.vertx.mysqlclient.MySQLException;
import java.time.Duration;
import java.util.Set;
import javax.net.ssl.SSLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits for a database server at the start. It blocks. */
public final class DatabaseServer {
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseServer.class);
    static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration RETRY = Duration.ofMillis(250);
    private static final Set<Integer> ACCESS_DENIED = Set.of(1044, 1045, 1130, 1698, 3159);

    private DatabaseServer() {}

    /** Returns whether the connection is encrypted, as the JDBC driver cannot find that out by itself. */
    public static boolean await(Vertx vertx, DatabaseUrl url, Duration patience) throws InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        for (boolean first = true; ; first = false) {
            var result = Futures.within(
                            CONNECT_TIMEOUT,
                            "It",
                            MySQLConnection.connect(vertx, url.withName("").connectOptions()))
                    .compose(connection -> succeededFuture(connection.isSSL()).eventually(connection::close));
            result.otherwiseEmpty().await();
            if (result.succeeded()) {
                return result.result();
            }
            if (isFinal(result.cause())) {
                throw new Outage("The database at " + url + " cannot be used", result.cause());
            }
            if (System.nanoTime() > deadline) {
                throw new Outage(
                        "Gave up on the database at " + url + " after " + patience.toSeconds() + " s", result.cause());
            }
            if (first) {
                LOG.warn(
                        "Waiting up to {} s for the database at {}: {}",
                        patience.toSeconds(),
                        url,
                        Troubles.describe(result.cause()));
            }
            Thread.sleep(RETRY.toMillis());
        }
    }

    /** Waiting mends neither a wrong password nor a wrong certificate. */
    private static boolean isFinal(Throwable failure) {
        return failure instanceof SSLException
                || (failure instanceof MySQLException error && ACCESS_DENIED.contains(error.getErrorCode()));
    }
}
