package io.evenkeel.pattern.outbox;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.evenkeel.infra.async.Budget;
import io.evenkeel.infra.data.Times;
import io.evenkeel.infra.db.Barrier;
import io.evenkeel.infra.db.Contention;
import io.evenkeel.infra.db.Database;
import io.evenkeel.infra.db.Sql;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Reads the oldest rows of some shards. It always starts at the lowest id: a remembered position would miss a row that
 * commits late. A batch is bounded in bytes before any of it is in memory.
 */
final class Scanner {
    private static final int MIN_ROWS = 256;
    private static final int MAX_ROWS = 8_192;
    /** For the small rows of a batch, and once more for its large ones. */
    private static final int BYTES = 4 << 20;

    static final Sql SIZE = Sql.of("LENGTH(payload) + COALESCE(LENGTH(headers), 0)");

    /** A number is read several times faster than a date, and a writer's zero date becomes 1970. */
    static final Sql CREATED =
            Sql.of("COALESCE(TIMESTAMPDIFF(MICROSECOND, TIMESTAMP '1970-01-01 00:00:00', created_at), 0)");

    private static final int ID = 0;
    private static final int ROW_SIZE = 9;
    private static final int HEADERS = 10;
    private static final int PAYLOAD = 11;
    private static final int FINGERPRINT = 12;

    /** Rows in the order written. {@code anyParked} spares the usual batch a look at the parked table. If it is {@code full}, there may be more. */
    record Batch(List<OutboxRow> rows, boolean anyParked, boolean full) {}

    private final Database database;
    private final Outbox outbox;
    private int limit = MIN_ROWS;
    private boolean cutShort;
    private boolean needsBarrier;

    Scanner(Database database, Outbox outbox) {
        this.database = database;
        this.outbox = outbox;
    }

    /** A row comes with its payload if that is within its even share of the bytes. Larger ones are fetched afterwards. */
    Future<Batch> scan(Set<Integer> shards, Sql unsent) {
        int share = BYTES / limit;
        var oldest = Sql.of(
                """
                SELECT id, shard, attempts, topic, message_key, message_id, type, content_type, ?,
                    ?, IF(? <= ?, headers, NULL), IF(? <= ?, payload, NULL), ?
                FROM ? FORCE INDEX (PRIMARY) WHERE ? ORDER BY id LIMIT ?""",
                CREATED,
                SIZE,
                SIZE,
                share,
                SIZE,
                share,
                RowIds.FINGERPRINT,
                outbox.partitions(shards),
                unsent,
                limit);
        var circumstances = Sql.of(
                "SELECT EXISTS (SELECT 1 FROM ? FORCE INDEX (by_key) WHERE holds = TRUE), ?",
                outbox.parked(),
                Barrier.IS_NEEDED);
        var barrier = outbox.barrier(Sql.of("EXISTS (SELECT 1 FROM ? WHERE ?)", outbox.partitions(shards), unsent))
                .write();
        return Contention.retrying(() -> database.runAll(
                        needsBarrier ? List.of(oldest, circumstances, barrier) : List.of(oldest, circumstances)))
                .compose(results -> {
                    var found = results.get(1).iterator().next();
                    boolean guarded = needsBarrier;
                    needsBarrier = found.getLong(1) > 0;
                    return needsBarrier && !guarded
                            ? scan(shards, unsent)
                            : complete(results.get(0).stream().toList(), shards)
                                    .map(rows ->
                                            new Batch(rows, found.getLong(0) > 0, cutShort || rows.size() == limit));
                })
                .onFailure(ignored -> limit = Math.max(1, limit / 4));
    }

    /** Whether the shards have a row, or any is parked. It costs an idle poller much less than a scan. */
    Future<Boolean> hasWork(Set<Integer> shards) {
        return database.count(Sql.of(
                        "SELECT EXISTS (SELECT 1 FROM ?) OR EXISTS (SELECT 1 FROM ? WHERE holds = TRUE)",
                        outbox.partitions(shards),
                        outbox.parked()))
                .map(found -> found > 0);
    }

    /** Sizes the next scan by how many rows the last batch got done, so that the server reads little that is not used. */
    void adjustTo(int rowsDone) {
        limit = Math.min(MAX_ROWS, cutShort ? 2 * rowsDone + 1 : Math.max(MIN_ROWS, 4 * rowsDone));
    }

    private Future<List<OutboxRow>> complete(List<Row> scanned, Set<Integer> shards) {
        var fitting = Budget.prefix(scanned, row -> isLarge(row) ? row.getLong(ROW_SIZE) : 0, BYTES);
        cutShort = fitting.size() < scanned.size();
        var large = fitting.stream()
                .filter(Scanner::isLarge)
                .map(row -> row.getLong(ID))
                .toList();
        return fetch(large, shards).map(bodies -> fitting.stream()
                // A row that has vanished since the scan was taken by the shard's next owner.
                .takeWhile(row -> !isLarge(row) || bodies.containsKey(row.getLong(FINGERPRINT)))
                .map(row -> isLarge(row)
                        ? read(row, requireNonNull(bodies.get(row.getLong(FINGERPRINT))), 1)
                        : read(row, row, HEADERS))
                .toList());
    }

    private Future<Map<Long, Row>> fetch(List<Long> ids, Set<Integer> shards) {
        if (ids.isEmpty()) {
            return succeededFuture(Map.of());
        }
        return database.run(Sql.of(
                        "SELECT ?, headers, payload FROM ? FORCE INDEX (PRIMARY) WHERE id IN (?)",
                        RowIds.FINGERPRINT,
                        outbox.partitions(shards),
                        ids))
                .map(rows -> rows.stream().collect(toMap(row -> row.getLong(0), Function.identity())));
    }

    private static boolean isLarge(Row row) {
        return row.getValue(PAYLOAD) == null;
    }

    /** {@code body} has the headers in the column {@code headers}, and the payload in the next. */
    private static OutboxRow read(Row row, Row body, int headers) {
        return new OutboxRow(
                row.getLong(ID),
                row.getInteger(1),
                row.getLong(FINGERPRINT),
                row.getInteger(2),
                new Lane(row.getBuffer(3), row.getBuffer(4)),
                row.getBuffer(5),
                row.getBuffer(6),
                row.getBuffer(7),
                Times.ofMicros(row.getLong(8)),
                body.getBuffer(headers),
                body.getBuffer(headers + 1));
    }
}
