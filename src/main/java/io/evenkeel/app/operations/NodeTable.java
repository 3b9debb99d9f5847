package io.evenkeel.app.operations;

import io.evenkeel.infra.data.Json;
import io.evenkeel.infra.db.Database;
import io.evenkeel.infra.db.Sql;
import io.evenkeel.pattern.outbox.Outbox;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;

/** The table where each node leaves its vitals. Nothing but the status and the console rests on it, so a node runs without it too. */
final class NodeTable {

    /** A node that has died stays in the list for this long, so that whoever is paged still sees it. */
    private static final Duration REMEMBERED = Duration.ofMinutes(10);

    private static final int MAX_NODES = 200;

    record Beat(Vitals vitals, Work work) {}

    record Heard(Beat beat, Duration ago) {}

    private final Database database;
    private final Sql table;
    private final String id = UUID.randomUUID().toString();

    NodeTable(Database database, Outbox outbox) {
        this.database = database;
        this.table = Sql.name(outbox.table() + "_nodes");
    }

    /** Leaves this node's beat, and reads the last of every other. */
    Future<List<Heard>> exchange(Beat own) {
        return database.runAll(List.of(
                        Sql.of(
                                "INSERT INTO ? (id, seen_at, beat) VALUES (?, UTC_TIMESTAMP(6), ?) ON DUPLICATE KEY UPDATE seen_at = VALUES(seen_at), beat = VALUES(beat)",
                                table,
                                id,
                                Json.write(own)),
                        Sql.of(
                                "SELECT beat, TIMESTAMPDIFF(MICROSECOND, seen_at, UTC_TIMESTAMP(6)) FROM ? WHERE id <> ? AND seen_at > ? ORDER BY seen_at DESC LIMIT ?",
                                table,
                                id,
                                Sql.fromNow(REMEMBERED.negated()),
                                MAX_NODES)))
                .map(results -> results.get(1).stream()
                        .map(row -> new Heard(
                                Json.read(row.getBuffer(0), Beat.class),
                                Duration.of(Math.max(0, row.getLong(1)), ChronoUnit.MICROS)))
                        .toList());
    }

    /** Deletes the rows of nodes that died long ago. */
    Future<Void> purge() {
        return database.run(Sql.of("DELETE FROM ? WHERE seen_at < ?", table, Sql.fromNow(REMEMBERED.negated())))
                .mapEmpty();
    }

    Future<Void> leave() {
        return database.run(Sql.of("DELETE FROM ? WHERE id = ?", table, id)).mapEmpty();
    }
}
