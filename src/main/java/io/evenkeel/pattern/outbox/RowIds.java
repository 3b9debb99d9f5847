package io.evenkeel.pattern.outbox;

import static java.util.stream.Collectors.groupingBy;

import io.evenkeel.infra.db.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Names some rows of the outbox, and no other row that has been given one of their ids since, as happens after a {@code TRUNCATE} or a
 * restore.
 *
 * <p>A single row is matched by its fingerprint. A run of consecutive ids is matched much faster by its range, but only while its last row
 * is still there: no lower id can have been given out again then.
 */
record RowIds(List<List<Id>> runs, List<Id> singles) {
    static final RowIds NONE = new RowIds(List.of(), List.of());

    /** The id in the upper half, and a checksum of what makes the row unique in the lower. */
    static final Sql FINGERPRINT =
            Sql.of("((id & 0x7fffffff) << 32 | (? + CRC32(message_id)) & 0xffffffff)", Scanner.CREATED);

    /** A range takes a statement for each shard, so a shorter run is not worth it. */
    private static final int LONG_RUN = 256;

    record Id(long id, int shard, long fingerprint) {}

    /** The rows must come from one scan. */
    static RowIds of(List<OutboxRow> rows) {
        var ids = rows.stream()
                .map(row -> new Id(row.id(), row.shard(), row.fingerprint()))
                .sorted(Comparator.comparingLong(Id::id))
                .toList();
        var runs = new ArrayList<List<Id>>();
        var singles = new ArrayList<Id>();
        for (int from = 0, to = 1; to <= ids.size(); to++) {
            if (to == ids.size() || ids.get(to).id() != ids.get(to - 1).id() + 1) {
                if (to - from >= LONG_RUN) {
                    runs.add(ids.subList(from, to));
                } else {
                    singles.addAll(ids.subList(from, to));
                }
                from = to;
            }
        }
        return new RowIds(runs, singles);
    }

    RowIds plus(RowIds more) {
        return new RowIds(
                Stream.concat(runs.stream(), more.runs.stream()).toList(),
                Stream.concat(singles.stream(), more.singles.stream()).toList());
    }

    int size() {
        return singles.size() + runs.stream().mapToInt(List::size).sum();
    }

    /** A condition that all other rows meet. */
    Sql others(Outbox outbox) {
        var conditions = new ArrayList<>(List.of(Sql.of("TRUE")));
        runs.forEach(run -> conditions.add(Sql.of(
                "(id NOT BETWEEN ? AND ? OR NOT ?)", run.get(0).id(), last(run).id(), exists(outbox, last(run)))));
        if (!singles.isEmpty()) {
            conditions.add(Sql.of(
                    "? NOT IN (?)",
                    FINGERPRINT,
                    singles.stream().map(Id::fingerprint).toList()));
        }
        return Sql.join(" AND ", conditions);
    }

    /**
     * Statements for one transaction, which keeps a {@code TRUNCATE} from coming between them. They touch no other row, as one whose writer
     * has not committed yet would have to be waited for. A range stops at its limit, before it reads the next row.
     */
    List<Sql> deletions(Outbox outbox) {
        var statements = new ArrayList<Sql>();
        for (var run : runs) {
            statements.add(Sql.of("SELECT ? INTO @intact", exists(outbox, last(run))));
            run.stream()
                    .collect(groupingBy(Id::shard))
                    .forEach((shard, ids) -> statements.add(Sql.of(
                            "DELETE FROM ? WHERE id BETWEEN ? AND ? AND @intact ORDER BY id LIMIT ?",
                            outbox.partitions(List.of(shard)),
                            ids.get(0).id(),
                            last(ids).id(),
                            ids.size())));
        }
        singles.stream()
                .collect(groupingBy(Id::shard))
                .forEach((shard, ids) -> statements.add(Sql.of(
                        "DELETE sent FROM ? sent FORCE INDEX (PRIMARY) WHERE shard = ? AND id IN (?) AND ? IN (?)",
                        outbox.partitions(List.of(shard)),
                        shard,
                        ids.stream().map(Id::id).toList(),
                        FINGERPRINT,
                        ids.stream().map(Id::fingerprint).toList())));
        return statements;
    }

    private static Sql exists(Outbox outbox, Id row) {
        return Sql.of(
                "EXISTS (SELECT 1 FROM ? WHERE id = ? AND shard = ? AND ? = ?)",
                outbox.partitions(List.of(row.shard())),
                row.id(),
                row.shard(),
                FINGERPRINT,
                row.fingerprint());
    }

    private static Id last(List<Id> ids) {
        return ids.get(ids.size() - 1);
    }
}
