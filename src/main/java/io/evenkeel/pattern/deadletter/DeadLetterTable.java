package io.evenkeel.pattern.deadletter;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.db.Columns;
import io.evenkeel.infra.db.Database;
import io.evenkeel.infra.db.Sql;
import io.evenkeel.pattern.deadletter.DeadLetter.State;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/**
 * The dead letters of one source. Replay and discard only mark a row, and whoever owns the table acts on the mark.
 *
 * @param waitingBehind an expression that counts what the row {@code dead} holds up
 * @param holds an expression that is true until the owner has acted on a discard
 */
public record DeadLetterTable(String source, Database database, Sql table, Sql waitingBehind, Sql holds) {
    /** How long a discarded message is kept. */
    private static final Duration RETENTION = Duration.ofDays(7);

    private static final int MAX_ERROR_CHARS = 1_000;
    private static final int MAX_KEY_BYTES = 255;
    private static final int PURGE_ROWS = 1_000;
    /** Counting stops here, so that it stays cheap. */
    public static final int MAX_COUNT = 100_000;

    /** An error as it is stored: short enough that a page of them has a bound. */
    public static String brief(String error) {
        return error.length() <= MAX_ERROR_CHARS ? error : error.substring(0, MAX_ERROR_CHARS) + "...";
    }

    public Future<Long> count() {
        return database.count(
                Sql.of("SELECT COUNT(*) FROM (SELECT 1 FROM ? WHERE state = 'DEAD' LIMIT ?) dead", table, MAX_COUNT));
    }

    /** Deletes some of what was discarded long enough ago. */
    public Future<Void> purge() {
        return database.list(
                        Sql.of(
                                "SELECT id FROM ? WHERE state = 'DISCARDED' AND ? = FALSE AND due_at < ? LIMIT ?",
                                table,
                                holds,
                                Sql.fromNow(RETENTION.negated()),
                                PURGE_ROWS),
                        row -> row.getLong(0))
                .compose(ids -> ids.isEmpty()
                        ? succeededFuture()
                        : database.run(Sql.of("DELETE FROM ? WHERE id IN (?)", table, ids))
                                .mapEmpty());
    }

    Future<List<DeadLetter>> list(long after, int limit) {
        return database.list(
                select(Sql.of("NULL"), Sql.of("state = 'DEAD' AND id > ? ORDER BY id LIMIT ?", after, limit)),
                this::read);
    }

    Future<Optional<DeadLetter>> find(long id) {
        return database.first(select(Sql.of("payload"), Sql.of("id = ? AND failed_at IS NOT NULL", id)), this::read);
    }

    /** Marks a dead letter, and returns whether it was one. */
    Future<Boolean> mark(long id, State wanted) {
        var change = wanted == State.REPLAYING ? Sql.of("state = 'DUE', attempts = 0") : Sql.of("state = 'DISCARDED'");
        return database.run(Sql.of(
                        "UPDATE ? SET ?, due_at = UTC_TIMESTAMP(6) WHERE id = ? AND state = 'DEAD'", table, change, id))
                .map(result -> result.rowCount() == 1);
    }

    private Sql select(Sql payload, Sql condition) {
        return Sql.of(
                "SELECT id, topic, LEFT(message_key, ?), error, attempts, failed_at, ?, state, ? FROM ? dead WHERE ?",
                MAX_KEY_BYTES,
                waitingBehind,
                payload,
                table,
                condition);
    }

    private DeadLetter read(Row row) {
        var state =
                switch (row.getString(7)) {
                    case "DEAD" -> State.DEAD;
                    case "DISCARDED" -> State.DISCARDED;
                    default -> State.REPLAYING;
                };
        var payload = Columns.textOrNull(row, 8);
        return new DeadLetter(
                source + "-" + row.getLong(0),
                source,
                Columns.text(row, 1),
                Columns.text(row, 2),
                Columns.text(row, 3),
                row.getInteger(4),
                Columns.time(row, 5),
                row.getLong(6),
                state,
                payload,
                payload == null
                        ? null
                        : Base64.getEncoder().encodeToString(row.getBuffer(8).getBytes()));
    }
}
