package io.evenkeel.pattern.outbox;

import static io.vertx.core.Future.succeededFuture;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.evenkeel.infra.async.Budget;
import io.evenkeel.infra.db.Database;
import io.evenkeel.infra.db.Sql;
import io.evenkeel.infra.db.Transaction;
import io.evenkeel.pattern.deadletter.DeadLetterTable;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The parked table. Nothing is sent from here: a row whose turn has come goes back to the outbox with its old id, and
 * the scan, which parks whatever has an earlier row parked, judges it afresh. So releasing too early is always safe.
 */
final class Parking {
    private static final int RELEASE_ROWS = 4_096;
    private static final int RELEASE_BYTES = 8 << 20;
    private static final int FEW_LANES = 100;
    private static final int MAX_TOPICS = 1_000;
    private static final Sql MESSAGE =
            Sql.of("id, shard, topic, message_key, type, payload, headers, content_type, message_id, created_at");

    /** The parked rows whose turn has come, and the dead letters that were discarded and still hold up their lanes. */
    record Due(List<Long> rows, Map<Long, Lane> discarded) {
        boolean isEmpty() {
            return rows.isEmpty() && discarded.isEmpty();
        }
    }

    private final Database database;
    private final Outbox outbox;
    private final Sql parked;

    Parking(Database database, Outbox outbox) {
        this.database = database;
        this.outbox = outbox;
        this.parked = outbox.parked();
    }

    /** The lowest parked id of each of the rows' lanes that has any. While few lanes are parked, listing them all is cheaper than asking for each. */
    Future<Map<Lane, Long>> firstParked(List<OutboxRow> rows) {
        return firstParkedWhere(List.of(Sql.of("TRUE")), FEW_LANES).compose(all -> {
            if (all.size() < FEW_LANES) {
                return succeededFuture(all);
            }
            var keysByTopic =
                    rows.stream().map(OutboxRow::lane).collect(groupingBy(Lane::topic, mapping(Lane::key, toSet())));
            return firstParkedWhere(
                    keysByTopic.entrySet().stream()
                            .map(topic -> Sql.of("topic = ? AND message_key IN (?)", topic.getKey(), topic.getValue()))
                            .toList(),
                    rows.size());
        });
    }

    /** Copies rows from the outbox, where the caller deletes them. */
    void park(Transaction transaction, Wait wait, List<OutboxRow> rows) {
        var ids = rows.stream().map(OutboxRow::id).toList();
        var shards = rows.stream().map(OutboxRow::shard).collect(toSet());
        transaction.write(Sql.of(
                """
                INSERT INTO ? (?, bytes, state, attempts, due_at, failed_at, error)
                SELECT ?, ?, ? FROM ? FORCE INDEX (PRIMARY) WHERE id IN (?) AND ? IN (?)""",
                parked,
                MESSAGE,
                MESSAGE,
                Scanner.SIZE,
                marks(wait),
                outbox.partitions(shards),
                ids,
                RowIds.FINGERPRINT,
                rows.stream().map(OutboxRow::fingerprint).toList()));
    }

    /** Makes the first waiting rows of each lane due. When those have been sent, they unblock the next. */
    void unblock(Transaction transaction, Collection<Lane> lanes) {
        lanes.forEach(lane -> transaction.write(Sql.of(
                """
                UPDATE ? FORCE INDEX (by_key) SET state = 'DUE', due_at = UTC_TIMESTAMP(6)
                WHERE holds = TRUE AND topic = ? AND message_key = ? AND state = 'BEHIND'
                ORDER BY id LIMIT ?""",
                parked,
                lane.topic(),
                lane.key(),
                Math.max(1, RELEASE_ROWS / lanes.size()))));
    }

    /** Finds what is due in the shards, with the oldest rows of each topic that is worth another try. */
    Future<Due> due(Set<Integer> shards, Predicate<String> topicIsAway) {
        var discarded = Sql.of(
                "SELECT topic, message_key, id FROM ? FORCE INDEX (by_due) WHERE state = 'DISCARDED' AND holds = TRUE AND shard IN (?) LIMIT ?",
                parked,
                shards,
                RELEASE_ROWS);
        var timely = Sql.of(
                """
                SELECT id, bytes FROM ? FORCE INDEX (by_due)
                WHERE state = 'DUE' AND holds = TRUE AND due_at <= UTC_TIMESTAMP(6) AND shard IN (?)
                ORDER BY due_at, id LIMIT ?""",
                parked,
                shards,
                RELEASE_ROWS);
        return waitingTopics()
                .map(topics -> topics.stream()
                        .filter(topic -> !topicIsAway.test(topic.toString(UTF_8)))
                        .toList())
                .compose(topics -> database.runAll(Stream.concat(
                                Stream.of(discarded, timely),
                                topics.stream().map(topic -> oldest(topic, shards, topics.size())))
                        .toList()))
                .map(results -> new Due(
                        Budget.prefix(
                                        results.stream()
                                                .skip(1)
                                                .flatMap(RowSet::stream)
                                                .toList(),
                                        row -> row.getLong(1),
                                        RELEASE_BYTES)
                                .stream()
                                .map(row -> row.getLong(0))
                                .toList(),
                        results.get(0).stream().collect(toMap(row -> row.getLong(2), Parking::lane))));
    }

    void release(Transaction transaction, Due due) {
        transaction.write(
                due.rows(),
                ids -> Sql.of(
                        "INSERT INTO ? (?, attempts) SELECT ?, attempts FROM ? WHERE id IN (?)",
                        outbox.name(),
                        MESSAGE,
                        MESSAGE,
                        parked,
                        ids));
        transaction.write(
                due.rows(),
                ids -> Sql.of(
                        "DELETE released FROM ? released FORCE INDEX (PRIMARY) WHERE id IN (?) AND holds",
                        parked,
                        ids));
        transaction.write(
                due.discarded().keySet(),
                ids -> Sql.of("UPDATE ? FORCE INDEX (PRIMARY) SET holds = FALSE WHERE id IN (?)", parked, ids));
        unblock(transaction, due.discarded().values());
    }

    private Future<Map<Lane, Long>> firstParkedWhere(List<Sql> conditions, int limit) {
        var queries = conditions.stream()
                .map(condition -> Sql.of(
                        """
                SELECT topic, message_key, MIN(id) FROM ? FORCE INDEX (by_key)
                WHERE holds = TRUE AND ? GROUP BY holds, topic, message_key LIMIT ?""",
                        parked,
                        condition,
                        limit))
                .toList();
        return database.runAll(queries)
                .map(results ->
                        results.stream().flatMap(RowSet::stream).collect(toMap(Parking::lane, row -> row.getLong(2))));
    }

    private Future<List<Buffer>> waitingTopics() {
        return database.list(
                Sql.of(
                        "SELECT topic FROM ? FORCE INDEX (by_topic) WHERE state = 'TOPIC' GROUP BY state, topic LIMIT ?",
                        parked,
                        MAX_TOPICS),
                row -> row.getBuffer(0));
    }

    private Sql oldest(Buffer topic, Set<Integer> shards, int topics) {
        return Sql.of(
                "SELECT id, bytes FROM ? FORCE INDEX (by_topic) WHERE state = 'TOPIC' AND topic = ? AND shard IN (?) ORDER BY id LIMIT ?",
                parked,
                topic,
                shards,
                RELEASE_ROWS / topics);
    }

    /** The values of state, attempts, due_at, failed_at and error. */
    private static Sql marks(Wait wait) {
        if (wait instanceof Wait.Retry retry) {
            return Sql.of(
                    "'DUE', attempts + 1, ?, NULL, ?",
                    Sql.fromNow(retry.delay()),
                    DeadLetterTable.brief(retry.error()));
        }
        if (wait instanceof Wait.ForKey forKey) {
            return Sql.of("'DUE', attempts, ?, NULL, NULL", Sql.fromNow(forKey.delay()));
        }

        if (wait instanceof Wait.Dead dead) {
            return Sql.of("'DEAD', attempts + 1, NULL, UTC_TIMESTAMP(6), ?", DeadLetterTable.brief(dead.error()));
        }
        return Sql.of("?, attempts, NULL, NULL, NULL", Sql.of(wait instanceof Wait.ForTopic ? "'TOPIC'" : "'BEHIND'"));
    }

    private static Lane lane(Row row) {
        return new Lane(row.getBuffer(0), row.getBuffer(1));
    }
}
