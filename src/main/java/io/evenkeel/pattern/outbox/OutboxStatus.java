package io.evenkeel.pattern.outbox;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.Futures;
import io.evenkeel.infra.db.Database;
import io.evenkeel.infra.db.Sql;
import io.evenkeel.pattern.lease.LeaseStore;
import io.evenkeel.pattern.lease.LeaseStore.Lease;
import io.vertx.core.Future;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The outbox of the whole cluster, at a cost that does not grow with its backlog.
 *
 * @param oldestSeconds the age of the oldest row that is not parked
 * @param exact false if a count is so large that it is the server's estimate
 */
public record OutboxStatus(long backlog, long parked, double oldestSeconds, boolean exact, List<Shard> shards) {
    private static final int MAX_COUNTED = 2_000;
    private static final double MICROS_PER_SECOND = 1e6;

    /** One shard. It has no owner while no poller holds its lease. */
    public record Shard(int shard, @Nullable String owner, long backlog, double oldestSeconds) {}

    public static Future<OutboxStatus> read(Database database, Outbox outbox) {
        var parked = count(database, Sql.of("? FORCE INDEX (by_key) WHERE holds = TRUE", outbox.parked()));
        return new LeaseStore(database, outbox.table())
                .all()
                .compose(leases -> Futures.each(leases, lease -> shard(database, outbox, lease)))
                .compose(shards -> parked.map(count -> new OutboxStatus(
                        shards.stream().mapToLong(Shard::backlog).sum(),
                        count,
                        shards.stream().mapToDouble(Shard::oldestSeconds).max().orElse(0),
                        count < MAX_COUNTED && shards.stream().allMatch(shard -> shard.backlog() < MAX_COUNTED),
                        shards)));
    }

    private static Future<Shard> shard(Database database, Outbox outbox, Lease lease) {
        var rows = outbox.partitions(List.of(lease.shard()));
        var age = Sql.of(
                "SELECT TIMESTAMPDIFF(MICROSECOND, created_at, UTC_TIMESTAMP(6)) FROM ? ORDER BY id LIMIT 1", rows);
        return count(database, rows).compose(backlog -> (backlog == 0
                        ? succeededFuture(Optional.<Long>empty())
                        : database.first(age, row -> row.getLong(0)))
                .map(micros -> new Shard(
                        lease.shard(), lease.owner(), backlog, Math.max(0, micros.orElse(0L)) / MICROS_PER_SECOND)));
    }

    private static Future<Long> count(Database database, Sql rows) {
        return database.count(Sql.of("SELECT COUNT(*) FROM (SELECT 1 FROM ? LIMIT ?) counted", rows, MAX_COUNTED))
                .compose(counted -> counted < MAX_COUNTED
                        ? succeededFuture(counted)
                        : database.first(
                                        Sql.of("EXPLAIN SELECT id FROM ?", rows),
                                        row -> Long.parseLong(Objects.toString(row.getValue("rows"), "0")))
                                .map(estimate -> Math.max(counted, estimate.orElse(0L))));
    }
}
