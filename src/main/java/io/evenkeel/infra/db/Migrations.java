package io.evenkeel.infra.db;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.Futures;
import io.evenkeel.infra.async.Outage;
import io.evenkeel.infra.async.Troubles;
import io.vertx.core.Vertx;
import io.vertx.mysqlclient.MySQLConnection;
import io.vertx.mysqlclient.MySQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.SSLException;
import org.flywaydb.core.Flyway;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings a database up to date from the folders under {@code sql/}. Nodes that start together take turns under Flyway's lock. It blocks. */
public final class Migrations {
    private static final Logger LOG = LoggerFactory.getLogger(Migrations.class);
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration RETRY = Duration.ofMillis(250);
    private static final Set<Integer> ACCESS_DENIED = Set.of(1044, 1045, 1130, 1698, 3159);

    private Migrations() {}

    /** Waits up to {@code patience} for the server, creates the database if it is missing, and migrates it. */
    public static void run(Vertx vertx, DatabaseUrl url, Schema schema, Duration patience) throws InterruptedException {
        boolean encrypted = awaitServer(vertx, url, patience);
        Flyway.configure()
                .dataSource(jdbcUrl(url, encrypted), url.user(), url.password())
                .schemas(url.name())
                .table("evenkeel_migrations")
                .locations(schema.folders().stream()
                        .map(folder -> "classpath:sql/" + folder)
                        .toArray(String[]::new))
                .failOnMissingLocations(true)
                .placeholders(Map.of("outbox", schema.outbox()))
                .load()
                .migrate();
    }

    /** Waits for the server, and returns whether the connection is encrypted, as the JDBC driver cannot find that out by itself. */
    public static boolean awaitServer(Vertx vertx, DatabaseUrl url, Duration patience) throws InterruptedException {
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

    private static String jdbcUrl(DatabaseUrl url, boolean encrypted) {
        var sslMode =
                switch (url.sslMode()) {
                    case DISABLED, PREFERRED -> encrypted ? "trust" : "disable";
                    case REQUIRED -> "trust";
                    case VERIFY_CA -> "verify-ca";
                    case VERIFY_IDENTITY -> "verify-full";
                };
        return "jdbc:mariadb://%s:%d/?sslMode=%s&allowPublicKeyRetrieval=true&allowLocalInfile=false&connectTimeout=%d%s"
                .formatted(
                        url.host(),
                        url.port(),
                        sslMode,
                        CONNECT_TIMEOUT.toMillis(),
                        url.sslCa() == null ? "" : "&serverSslCert=" + url.sslCa());
    }
}
