package io.evenkeel.pattern.lease;

import io.evenkeel.infra.db.Columns;
import io.evenkeel.infra.db.Database;
import io.evenkeel.infra.db.Sql;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tables {@code NAME_leases} and {@code NAME_members}. No lock on them outlives a round trip, so a frozen node holds none. */
public final class LeaseStore {
    /**
     * One shard's lease.
     *
     * @param owner null if the shard is free or its lease has run out
     */
    public record Lease(int shard, @Nullable String owner, Duration left) {}

    private final Database database;
    private final Sql leases;
    private final Sql members;

    public LeaseStore(Database database, String name) {
        this.database = database;
        this.leases = Sql.name(name + "_leases");
        this.members = Sql.name(name + "_members");
    }

    public Future<List<Lease>> all() {
        return database.run(selectAll()).map(LeaseStore::leases);
    }

    /** Says that {@code owner} is alive for another term, and lists all who are, in an order that all agree on. */
    Future<List<String>> attend(String owner, Duration term) {
        return database.runAll(List.of(
                        Sql.of(
                                "INSERT INTO ? (owner, expires_at) VALUES (?, ?) ON DUPLICATE KEY UPDATE expires_at = VALUES(expires_at)",
                                members,
                                owner,
                                Sql.fromNow(term)),
                        Sql.of("SELECT owner FROM ? WHERE expires_at > UTC_TIMESTAMP(6) ORDER BY owner", members)))
                .map(results ->
                        results.get(1).stream().map(row -> Columns.text(row, 0)).toList());
    }

    /** Renews or takes those of {@code wanted} that no one else holds, gives up all others, and lists every lease. */
    Future<List<Lease>> hold(String owner, Set<Integer> wanted, Duration term) {
        var isWanted = wanted.isEmpty() ? Sql.of("FALSE") : Sql.of("shard IN (?)", wanted);
        var update = Sql.of(
                """
                UPDATE ? SET owner = ?, expires_at = IF(?, ?, '2000-01-01')
                WHERE IF(expires_at > UTC_TIMESTAMP(6), owner = ?, ?)""",
                leases,
                owner,
                isWanted,
                Sql.fromNow(term),
                owner,
                isWanted);
        return database.runAll(List.of(update, selectAll())).map(results -> leases(results.get(1)));
    }

    /** Takes {@code owner} off the list of members, and with it all who have died. */
    Future<Void> leave(String owner) {
        return database.run(Sql.of("DELETE FROM ? WHERE owner = ? OR expires_at < UTC_TIMESTAMP(6)", members, owner))
                .mapEmpty();
    }

    /**
     * A statement that fails its transaction unless {@code owner} holds the shards, and keeps them from changing hands
     * until the commit. It fails by storing NULL where none may be, which spares the round trip that a query would take.
     */
    Sql fence(String owner, Set<Integer> shards) {
        return Sql.of(
                """
                UPDATE ? FORCE INDEX (PRIMARY) SET owner = IF(owner = ? AND expires_at > UTC_TIMESTAMP(6), owner, NULL)
                WHERE shard IN (?)""",
                leases,
                owner,
                shards);
    }

    private Sql selectAll() {
        return Sql.of(
                "SELECT shard, owner, TIMESTAMPDIFF(MICROSECOND, UTC_TIMESTAMP(6), expires_at) FROM ? ORDER BY shard",
                leases);
    }

    private static List<Lease> leases(RowSet<Row> rows) {
        return rows.stream()
                .map(row -> {
                    long left = Math.max(0, row.getLong(2));
                    return new Lease(
                            row.getInteger(0),
                            left > 0 ? Columns.text(row, 1) : null,
                            Duration.of(left, ChronoUnit.MICROS));
                })
                .toList();
    }
}
