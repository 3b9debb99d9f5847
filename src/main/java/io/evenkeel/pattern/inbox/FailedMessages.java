package io.evenkeel.pattern.inbox;

import static io.vertx.core.Future.succeededFuture;
import static java.util.stream.Collectors.toMap;

import io.evenkeel.infra.async.Budget;
import io.evenkeel.infra.async.Troubles;
import io.evenkeel.infra.broker.Delivery;
import io.evenkeel.infra.data.Digests;
import io.evenkeel.infra.db.Columns;
import io.evenkeel.infra.db.Database;
import io.evenkeel.infra.db.Sql;
import io.evenkeel.pattern.deadletter.DeadLetterTable;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/** The table {@code dead_letters} of one service, as its consumer uses it. */
public final class FailedMessages {
    /** More might not fit the server's packet, and then nothing could be kept. No order is near that large. */
    private static final int STORED_BYTES = 3 << 20;

    private static final int REPLAY_ROWS = 500;
    private static final int REPLAY_BYTES = 2 << 20;

    /** Messages that are marked for replay, by id, and when the last of them was marked. */
    record Due(SortedMap<Long, Delivery> messages, Instant markedBy) {}

    private final Database database;
    private final DeadLetterTable table;

    /** The service's dead letters, listed under the name {@code source}. */
    public FailedMessages(String source, Database database) {
        this.database = database;
        this.table = new DeadLetterTable(source, database, Sql.name("dead_letters"), Optional.empty(), Sql.of("FALSE"));
    }

    public DeadLetterTable table() {
        return table;
    }

    /** Those of the keys that have a dead letter in this database which is not discarded. */
    public static Future<Set<String>> keysAmong(Database database, Set<String> keys) {
        return database.byKey(
                        keys,
                        wanted -> Sql.of(
                                "SELECT DISTINCT CAST(LEFT(message_key, 128) AS BINARY) FROM dead_letters WHERE message_key IN (?) AND state <> 'DISCARDED'",
                                wanted),
                        row -> true)
                .map(Map::keySet);
    }

    /** Keeps a message as a dead letter. If it is one already, or was discarded, nothing changes; a replay that failed is dead again. */
    Future<Void> bury(Delivery message, Throwable failure, int attempts) {
        var digest = Digests.sha256(Buffer.buffer()
                .appendInt(message.key().length())
                .appendBuffer(message.key())
                .appendBuffer(message.payload()));
        return database.run(Sql.of(
                        """
                INSERT INTO dead_letters (digest, topic, message_key, payload, error, attempts, failed_at, state)
                VALUES (?, ?, ?, ?, ?, ?, UTC_TIMESTAMP(6), 'DEAD')
                ON DUPLICATE KEY UPDATE
                    error = IF(state = 'DUE', VALUES(error), error),
                    attempts = IF(state = 'DUE', VALUES(attempts), attempts),
                    failed_at = IF(state = 'DUE', VALUES(failed_at), failed_at),
                    state = IF(state = 'DUE', 'DEAD', state)""",
                        digest,
                        message.topic(),
                        head(message.key()),
                        head(message.payload()),
                        DeadLetterTable.brief(
                                (message.payload().length() > STORED_BYTES ? "Only the first 3 MiB are kept. " : "")
                                        + Troubles.describe(failure)),
                        attempts))
                .mapEmpty();
    }

    /** Some of the messages that are marked for replay. */
    Future<Due> due() {
        return database.list(
                        Sql.of(
                                "SELECT id, LENGTH(payload), due_at FROM dead_letters WHERE state = 'DUE' ORDER BY due_at, id LIMIT ?",
                                REPLAY_ROWS),
                        Function.identity())
                .map(rows -> Budget.prefix(rows, row -> row.getLong(1), REPLAY_BYTES))
                .compose(rows -> rows.isEmpty()
                        ? succeededFuture(new Due(new TreeMap<>(), Instant.EPOCH))
                        : read(rows.stream().map(row -> row.getLong(0)).toList())
                                .map(messages -> new Due(messages, Columns.time(rows.get(rows.size() - 1), 2))));
    }

    /** Deletes those of the replayed messages that have not been buried again, nor marked once more after that. */
    Future<Void> forget(Due replayed) {
        return database.run(Sql.of(
                        "DELETE FROM dead_letters WHERE id IN (?) AND state = 'DUE' AND due_at <= ?",
                        replayed.messages().keySet(),
                        replayed.markedBy()))
                .mapEmpty();
    }

    private Future<SortedMap<Long, Delivery>> read(List<Long> ids) {
        return database.run(Sql.of("SELECT id, topic, message_key, payload FROM dead_letters WHERE id IN (?)", ids))
                .map(rows -> new TreeMap<>(rows.stream()
                        .collect(toMap(
                                row -> row.getLong(0),
                                row -> new Delivery(
                                        Columns.text(row, 1), row.getBuffer(2), row.getBuffer(3), name -> null)))));
    }

    private static Buffer head(Buffer bytes) {
        return bytes.slice(0, Math.min(bytes.length(), STORED_BYTES));
    }
}
