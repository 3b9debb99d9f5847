package io.evenkeel.infra.db;

import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.Map;
import org.flywaydb.core.Flyway;

/** Brings a database up to date from the folders under {@code sql/}. Nodes that start together take turns under Flyway's lock. It blocks. */
public final class Migrations {
    private Migrations() {}

    /** Waits up to {@code patience} for the server, creates the database if it is missing, and migrates it. */
    public static void run(Vertx vertx, DatabaseUrl url, Schema schema, Duration patience) throws InterruptedException {
        boolean encrypted = DatabaseServer.await(vertx, url, patience);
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
                        DatabaseServer.CONNECT_TIMEOUT.toMillis(),
                        url.sslCa() == null ? "" : "&serverSslCert=" + url.sslCa());
    }
}
