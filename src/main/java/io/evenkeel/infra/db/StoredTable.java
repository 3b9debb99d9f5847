package io.evenkeel.infra.db;

import java.util.List;
import java.util.stream.Stream;

/**
 * A table as the server describes it to this user. Its methods block.
 *
 * @param columns each as its name and type, such as {@code id bigint}; none if the table is missing or this user has no grant on it
 */
public record StoredTable(String name, List<String> columns, boolean hasAutoIncrement) {
    public static StoredTable read(Database database, String name) {
        var rows = database.run(Sql.of(
                        """
                        SELECT CAST(LOWER(CONCAT(column_name, ' ', data_type)) AS BINARY), extra LIKE '%auto_increment%'
                        FROM information_schema.columns WHERE ?""",
                        isNamed(name)))
                .await();
        return new StoredTable(
                name,
                rows.stream().map(row -> Columns.text(row, 0)).toList(),
                rows.stream().anyMatch(row -> row.getLong(1) == 1));
    }

    /** A condition on a view of {@code information_schema}. With a literal, the server compares case just as it does for table names. */
    public static Sql isNamed(String name) {
        return Sql.of("table_schema = DATABASE() AND table_name = _utf8mb4 ?", name);
    }

    /** Throws unless all the tables exist. {@code command} is the one that prints their SQL. */
    public static void requireAll(List<StoredTable> tables, String command) {
        var missing = tables.stream()
                .filter(table -> !table.exists())
                .map(StoredTable::name)
                .toList();
        if (!missing.isEmpty()) {
            throw new IllegalStateException("Tables are missing, or this user has no grant on them: it sees none of "
                    + missing + ". `" + command + "` prints their SQL");
        }
    }

    public boolean exists() {
        return !columns.isEmpty();
    }

    /** Throws if the table exists without one of these columns. It may have others. */
    public void requireColumns(String... required) {
        var lacking =
                Stream.of(required).filter(column -> !columns.contains(column)).toList();
        if (exists() && !lacking.isEmpty()) {
            throw new IllegalStateException("The table " + name + " is of another shape. It lacks " + lacking);
        }
    }
}
