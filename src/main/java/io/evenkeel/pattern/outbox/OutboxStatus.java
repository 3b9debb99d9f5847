package io.evenkeel.pattern.outbox;

import io.evenkeel.infra.db.Counts;
import io.evenkeel.infra.db.Database;
import io.evenkeel.infra.db.Sql;
import io.evenkeel.pattern.lease.LeaseStore;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The outbox of the whole cluster, at a cost that does not grow with its backlog.
 *
 * @param oldestSeconds the age of the oldest row that is not parked
 * @param exact false if a count is so large that it is the server's estimate
 */
public record OutboxStatus(long backlog, long parked, double oldestSeconds, boolean exact, List<Shard> shards) {
    private static final int EXACT_BELOW = 2_000;
    private static final double MICROS_PER_SECOND = 1e6;

    /** One shard. It has no owner while no poller holds its lease. */
    public record Shard(int shard, @Nullable String owner, long backlog, double oldestSeconds) {}

    public static Future<OutboxStatus> read(Database database, Outbox outbox) {
        var shards = IntStream.range(0, Outbox.SHARDS)
                .mapToObj(shard -> outbox.partitions(List.of(shard)))
                .toList();
        var parked = Sql.of("? FORCE INDEX (by_key) WHERE holds = TRUE", outbox.parked());
        var counts = Counts.of(
                database, Stream.concat(shards.stream(), Stream.of(parked)).toList(), EXACT_BELOW);
        var ages = database.runAll(shards.stream()
                .map(rows -> Sql.of(
                        "SELECT TIMESTAMPDIFF(MICROSECOND, created_at, UTC_TIMESTAMP(6)) FROM ? ORDER BY id LIMIT 1",
                        rows))
                .toList());
        var leases = new LeaseStore(database, outbox.table()).all();
        return Future.all(counts, ages, leases).map(ignored -> {
            var all = leases.result().stream()
                    .map(lease -> new Shard(
                            lease.shard(),
                            lease.owner(),
                            counts.result().get(lease.shard()),
                            seconds(ages.result().get(lease.shard()))))
                    .toList();
            return new OutboxStatus(
                    all.stream().mapToLong(Shard::backlog).sum(),
                    counts.result().get(Outbox.SHARDS),
                    all.stream().mapToDouble(Shard::oldestSeconds).max().orElse(0),
                    counts.result().stream().allMatch(count -> count < EXACT_BELOW),
                    all);
        });
    }

    private static double seconds(RowSet<Row> oldest) {
        return Math.max(
                        0,
                        oldest.stream().findFirst().map(row -> row.getLong(0)).orElse(0L))
                / MICROS_PER_SECOND;
    }
}
