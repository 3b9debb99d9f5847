package io.evenkeel.pattern.outbox.mysql;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.db.Database;
import io.evenkeel.infra.db.Sql;
import io.evenkeel.pattern.outbox.OrderingKey;
import io.evenkeel.pattern.outbox.OutboxRow;
import io.evenkeel.pattern.outbox.OutboxStore.Due;
import io.evenkeel.pattern.outbox.OutboxStore.QueuePage;
import io.evenkeel.pattern.outbox.OutboxStore.Turn;
import io.evenkeel.pattern.outbox.RetryQueue;
import io.evenkeel.pattern.outbox.RowIds;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the parked rows whose turn has come. The heads' states only say which keys to read. Each key is then read from its lowest id, so its
 * order never rests on those states.
 */
final class DueRows {
    /** How many heads one page of the list of queues looks at. */
    private static final int LISTED_HEADS = 500;

    /** Up to this many keys each get a statement, and so an even share of the rows. */
    private static final int FEW_KEYS = 64;

    private static final Comparator<Buffer> AS_THE_SERVER_SORTS =
            Comparator.comparing(Buffer::getBytes, Arrays::compareUnsigned);

    private final Database database;
    private final Sql parked;
    private final RowReader reader;

    /** The average of the last read. The next read asks for as many keys as would fill it at this rate. */
    private int rowsPerKey = 1;

    DueRows(Database database, Sql parked) {
        this.database = database;
        this.parked = parked;
        this.reader = new RowReader(database);
    }

    /** A topic with many heads ends the page, and the next page starts after that topic. */
    Future<QueuePage> queues(Set<Integer> shards, @Nullable Buffer after) {
        return database.runAll(List.of(topics(shards, after, false), topics(shards, after, true)))
                .map(results -> {
                    var queues = new ArrayList<RetryQueue>();
                    var ends = new ArrayList<Buffer>();
                    for (int i = 0; i < results.size(); i++) {
                        long heads = 0;
                        for (var topic : results.get(i)) {
                            if (topic.getInteger(1) > 0) {
                                queues.add(new RetryQueue(topic.getBuffer(0), i == 1));
                            }
                            heads += topic.getLong(2);
                            if (heads == LISTED_HEADS) {
                                ends.add(topic.getBuffer(0));
                            }
                        }
                    }
                    return new QueuePage(queues, ends.stream().min(AS_THE_SERVER_SORTS));
                });
    }

    Future<Due> read(Set<Integer> shards, List<Turn> turns, RowIds skip) {
        int probes = (int) turns.stream().filter(Turn::probe).count();
        int sharing = Math.max(1, turns.size() - probes);
        int rowsEach = Math.max(1, reader.limit() / sharing);
        int fewKeysEach = Math.max(1, FEW_KEYS / sharing);
        int keysEach = Math.min(rowsEach, Math.max(fewKeysEach, rowsEach / rowsPerKey));
        var columns = reader.columns(sharing * rowsEach + probes);
        var notSkipped = RowSql.hasOtherIdThan(skip);
        return database.runAll(turns.stream()
                        .map(turn -> dueKeys(shards, turn.queue(), notSkipped, turn.probe() ? 1 : keysEach))
                        .toList())
                .compose(results -> {
                    var queries = new ArrayList<Sql>();
                    var seen = new HashSet<OrderingKey>();
                    for (int i = 0; i < turns.size(); i++) {
                        var keys = results.get(i).stream()
                                .map(ParkedHeads::key)
                                .filter(seen::add)
                                .toList();
                        queries.addAll(rowsOf(columns, keys, turns.get(i).probe() ? 1 : rowsEach, fewKeysEach));
                    }
                    return queries.isEmpty() ? succeededFuture(List.<RowSet<Row>>of()) : database.runAll(queries);
                })
                .onFailure(ignored -> reader.shrink())
                .compose(results -> reader.complete(parked, upToDeadLetters(results)))
                .map(read -> {
                    long keys =
                            read.rows().stream().map(OutboxRow::key).distinct().count();
                    rowsPerKey = keys == 0 ? rowsPerKey : (int) (read.rows().size() / keys);
                    return new Due(read.rows(), read.cutShort());
                });
    }

    private Sql topics(Set<Integer> shards, @Nullable Buffer after, boolean failed) {
        return Sql.of(
                """
                SELECT topic, MIN(due_at) <= UTC_TIMESTAMP(6), COUNT(*) FROM (
                    SELECT topic, due_at FROM ? FORCE INDEX (by_due)
                    WHERE state = ? AND holds = TRUE AND ? AND shard IN (?) ORDER BY topic, due_at LIMIT ?) page
                GROUP BY topic ORDER BY topic""",
                parked,
                state(failed),
                after == null ? Sql.of("TRUE") : Sql.of("topic > ?", after),
                shards,
                LISTED_HEADS);
    }

    private Sql dueKeys(Set<Integer> shards, RetryQueue queue, Sql notSkipped, int limit) {
        return Sql.of(
                """
                SELECT topic, message_key FROM ? FORCE INDEX (by_due)
                WHERE state = ? AND holds = TRUE AND topic = ? AND due_at <= UTC_TIMESTAMP(6) AND shard IN (?) AND ?
                ORDER BY due_at LIMIT ?""",
                parked,
                state(queue.failed()),
                queue.topic(),
                shards,
                notSkipped,
                limit);
    }

    /** The keys are of one topic. */
    private List<Sql> rowsOf(Sql columns, List<OrderingKey> keys, int rows, int fewKeys) {
        if (keys.size() > fewKeys) {
            return List.of(select(columns, keys, rows));
        }
        return keys.stream()
                .map(key -> select(columns, List.of(key), rows / keys.size()))
                .toList();
    }

    private Sql select(Sql columns, List<OrderingKey> keys, int limit) {
        return Sql.of(
                """
                SELECT ?, state = 'DEAD' FROM ? FORCE INDEX (by_key)
                WHERE holds = TRUE AND topic = ? AND message_key IN (?) AND state <> 'DISCARDED' ORDER BY message_key, id LIMIT ?""",
                columns,
                parked,
                keys.get(0).topic(),
                keys.stream().map(OrderingKey::key).toList(),
                limit);
    }

    private static List<Row> upToDeadLetters(Collection<RowSet<Row>> results) {
        var blocked = new HashSet<OrderingKey>();
        var rows = new ArrayList<Row>();
        results.stream().flatMap(RowSet::stream).forEach(row -> {
            if (row.getInteger(RowReader.NEXT_COLUMN) > 0) {
                blocked.add(RowReader.key(row));
            } else if (blocked.isEmpty() || !blocked.contains(RowReader.key(row))) {
                rows.add(row);
            }
        });
        return rows;
    }

    private static Sql state(boolean failed) {
        return Sql.of(failed ? "'DUE'" : "'READY'");
    }
}
