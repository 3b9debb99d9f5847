package io.evenkeel.pattern.outbox;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.evenkeel.infra.db.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The ids of some rows of the outbox. A writer's rows come in runs of consecutive ids, which the server finds much faster by their range
 * than one by one. A run has no gap, so its range holds no row that is not one of these.
 */
final class RowIds {
    static final RowIds NONE = new RowIds(List.of());

    /** A range takes a statement for each shard, so a shorter run is not worth it. */
    private static final int LONG_RUN = 256;

    private record Id(long id, int shard) {}

    private final List<Id> ascending;

    private RowIds(List<Id> ascending) {
        this.ascending = ascending;
    }

    static RowIds of(List<OutboxRow> rows) {
        return sorted(rows.stream().map(row -> new Id(row.id(), row.shard())));
    }

    RowIds plus(RowIds more) {
        return more.size() == 0
                ? this
                : size() == 0 ? more : sorted(Stream.concat(ascending.stream(), more.ascending.stream()));
    }

    int size() {
        return ascending.size();
    }

    /** A condition that all other rows meet. Adding 0 keeps the server from planning a range for each single id. */
    Sql others() {
        var singles = new ArrayList<Id>();
        var conditions = new ArrayList<>(List.of(Sql.of("TRUE")));
        longRuns(singles)
                .forEach(run -> conditions.add(Sql.of(
                        "id NOT BETWEEN ? AND ?",
                        run.get(0).id(),
                        run.get(run.size() - 1).id())));
        if (!singles.isEmpty()) {
            conditions.add(
                    Sql.of("id + 0 NOT IN (?)", singles.stream().map(Id::id).toList()));
        }
        return Sql.join(" AND ", conditions);
    }

    /**
     * Statements that touch no other row, as one whose writer has not committed yet would have to be waited for. A range stops at its limit,
     * before it reads the next row. Single rows go by the whole primary key and through no other plan; the condition on {@code attempts} is
     * always true, but without a column outside the key MariaDB takes a scan of the whole key for a use of the forced index.
     */
    List<Sql> deletions(Outbox outbox) {
        var singles = new ArrayList<Id>();
        var statements = new ArrayList<Sql>();
        longRuns(singles).forEach(run -> byShard(run)
                .forEach((shard, ids) -> statements.add(Sql.of(
                        "DELETE FROM ? WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?",
                        outbox.partitions(List.of(shard)),
                        ids.get(0),
                        ids.get(ids.size() - 1),
                        ids.size()))));
        byShard(singles)
                .forEach((shard, ids) -> statements.add(Sql.of(
                        "DELETE sent FROM ? sent FORCE INDEX (PRIMARY) WHERE shard = ? AND id IN (?) AND attempts >= 0",
                        outbox.partitions(List.of(shard)),
                        shard,
                        ids)));
        return statements;
    }

    /** The rest goes to {@code singles}. */
    private List<List<Id>> longRuns(List<Id> singles) {
        var runs = new ArrayList<List<Id>>();
        for (int from = 0, to = 1; to <= size(); to++) {
            if (to == size() || ascending.get(to).id() != ascending.get(to - 1).id() + 1) {
                if (to - from >= LONG_RUN) {
                    runs.add(ascending.subList(from, to));
                } else {
                    singles.addAll(ascending.subList(from, to));
                }
                from = to;
            }
        }
        return runs;
    }

    private static Map<Integer, List<Long>> byShard(List<Id> ids) {
        return ids.stream().collect(groupingBy(Id::shard, mapping(Id::id, toList())));
    }

    private static RowIds sorted(Stream<Id> ids) {
        return new RowIds(ids.sorted(Comparator.comparingLong(Id::id)).toList());
    }
}
