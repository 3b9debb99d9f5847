package io.evenkeel.infra.db;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.sqlclient.Row;
import java.util.List;
import java.util.function.Function;

/**
 * All rows of a table in the order of a text key, a page at a time, each page bounded in rows and in bytes.
 *
 * @param key the column, which must come first in {@code columns}
 * @param bytes an expression for the size of a row
 */
public record Walk<T>(Sql table, Sql condition, Sql key, Sql columns, Sql bytes, Function<Row, T> read) {
    private static final int PAGE_ROWS = 2_000;
    private static final int PAGE_BYTES = 4 << 20;

    /** The rows after the key {@code after}, which is empty at the start. No rows means the end. */
    public Future<List<Row>> page(Session session, Buffer after) {
        return page(session, after, PAGE_ROWS);
    }

    private Future<List<Row>> page(Session session, Buffer after, int rows) {
        var range = Sql.of(
                "FROM ? FORCE INDEX (PRIMARY) WHERE ? AND ? > ? ORDER BY ? LIMIT ?",
                table,
                condition,
                key,
                after,
                key,
                rows);
        return session.count(Sql.of(
                        "SELECT CAST(COALESCE(SUM(bytes), 0) AS SIGNED) FROM (SELECT ? AS bytes ?) page", bytes, range))
                .compose(total -> total > PAGE_BYTES && rows > 1
                        ? page(session, after, (int) Math.max(1, Math.min(rows / 2, (long) rows * PAGE_BYTES / total)))
                        : session.list(Sql.of("SELECT ? ?", columns, range), Function.identity()));
    }
}
