package io.evenkeel.infra.db;

import static io.vertx.core.Future.succeededFuture;
import static java.util.stream.Collectors.toMap;

import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Where statements run: a database, where each commits by itself, or a transaction. */
public interface Session {
    /** Sends the statements in one round trip and gives a result for each. The server stops at the first that fails. */
    Future<List<RowSet<Row>>> runAll(List<Sql> statements);

    default Future<RowSet<Row>> run(Sql statement) {
        return runAll(List.of(statement)).map(results -> results.get(0));
    }

    default <T> Future<List<T>> list(Sql query, Function<Row, T> read) {
        return run(query).map(rows -> rows.stream().map(read).toList());
    }

    default <T> Future<Optional<T>> first(Sql query, Function<Row, T> read) {
        return run(query).map(rows -> rows.stream().findFirst().map(read));
    }

    default Future<Long> count(Sql query) {
        return run(query).map(rows -> rows.iterator().next().getLong(0));
    }

    /** Looks up rows whose first column is a text key. With no keys, the database is not asked. */
    default <T> Future<Map<String, T>> byKey(
            Collection<String> keys, Function<Collection<String>, Sql> query, Function<Row, T> read) {
        if (keys.isEmpty()) {
            return succeededFuture(Map.of());
        }
        return run(query.apply(keys)).map(rows -> rows.stream().collect(toMap(row -> Columns.text(row, 0), read)));
    }
}
