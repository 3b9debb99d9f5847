package io.evenkeel.infra.db;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.evenkeel.infra.data.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The tables that some scripts under {@code sql/} make.
 *
 * @param scripts in the order they run in
 * @param outbox the name of the outbox table
 */
public record Schema(List<String> scripts, String outbox) {
    private static final Pattern TABLE =
            Pattern.compile("CREATE TABLE IF NOT EXISTS (\\w+) \\((.*?)\\n\\)", Pattern.DOTALL);
    private static final Pattern SEEDED = Pattern.compile("INSERT IGNORE INTO (\\w+)");
    private static final Pattern COLUMN = Pattern.compile("^ +([a-z_]+) +([A-Z]+)", Pattern.MULTILINE);

    public Schema(String... scripts) {
        this(List.of(scripts), "outbox");
    }

    public Schema with(String script) {
        return new Schema(Stream.concat(scripts.stream(), Stream.of(script)).toList(), outbox);
    }

    /** All its SQL, which is safe to run again. */
    public String sql() {
        return scripts.stream()
                .map(script -> Resources.read("/sql/" + script).toString())
                .collect(joining("\n"))
                .replace("${outbox}", outbox);
    }

    /** The tables that the database lacks. It blocks, and throws if one that it has is of another shape. */
    public List<String> missingFrom(Database database) {
        var missing = new ArrayList<String>();
        TABLE.matcher(sql()).results().forEach(table -> {
            var expected = COLUMN.matcher(table.group(2))
                    .results()
                    .map(column -> column.group(1) + " " + column.group(2).replace("BOOLEAN", "TINYINT"))
                    .collect(toSet());
            var found = new TreeSet<>(database.list(
                            Sql.of(
                                    """
                    SELECT CAST(CONCAT(LOWER(column_name), ' ', UPPER(data_type)) AS BINARY) FROM information_schema.columns
                    WHERE table_schema = DATABASE() AND table_name = CAST(? AS CHAR)""",
                                    table.group(1)),
                            row -> Columns.text(row, 0))
                    .await());
            if (found.isEmpty()) {
                missing.add(table.group(1));
            } else if (!found.equals(expected)) {
                throw new IllegalStateException("The table %s is of another shape. It lacks %s, and has %s"
                        .formatted(table.group(1), without(expected, found), without(found, expected)));
            }
        });
        return missing;
    }

    /** Throws unless every table is there, in its shape and with its first rows. It blocks. */
    public void check(Database database, String name) {
        var missing = missingFrom(database);
        if (!missing.isEmpty()) {
            throw new IllegalStateException("With --no-migrate the tables must exist, and this user sees none of "
                    + missing + ". `schema " + name + "` prints their SQL");
        }
        for (var seeded :
                SEEDED.matcher(sql()).results().map(insert -> insert.group(1)).toList()) {
            if (database.run(Sql.of("SELECT 1 FROM ? LIMIT 1", Sql.name(seeded)))
                            .await()
                            .size()
                    == 0) {
                throw new IllegalStateException(
                        "The table " + seeded + " lacks the rows that `schema " + name + "` inserts");
            }
        }
    }

    List<String> folders() {
        return scripts.stream()
                .map(script -> script.substring(0, script.indexOf('/')))
                .distinct()
                .toList();
    }

    private static List<String> without(Set<String> columns, Set<String> others) {
        return columns.stream()
                .filter(column -> !others.contains(column))
                .sorted()
                .toList();
    }
}
