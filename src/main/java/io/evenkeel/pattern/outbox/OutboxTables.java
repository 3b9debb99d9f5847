package io.evenkeel.pattern.outbox;

import io.evenkeel.infra.db.Contention;
import io.evenkeel.infra.db.Database;
import io.evenkeel.infra.db.Schema;
import io.evenkeel.infra.db.Sql;
import io.evenkeel.pattern.lease.LeaseStore;
import java.util.List;

/** The outbox in a user's own database. It is made without a migration tool, so that it leaves no history beside theirs. */
public final class OutboxTables {
    public static final String SCRIPT = "outbox/V1__outbox.sql";

    private OutboxTables() {}

    public static Schema schema(Outbox outbox) {
        return new Schema(List.of(SCRIPT), outbox.table());
    }

    /** Creates what is missing, if it may, and refuses tables of another shape. With all in place it needs no right to create. It blocks. */
    public static void prepare(Database database, Outbox outbox, boolean create) {
        var schema = schema(outbox);
        if (!create) {
            schema.check(database, "relay");
        }
        var missing = schema.missingFrom(database);
        if (!missing.contains(outbox.table())) {
            checkSharding(database, outbox);
        }
        // A start that was killed may have made the tables and not yet the leases.
        if (!missing.isEmpty()
                || new LeaseStore(database, outbox.table()).all().await().size() < Outbox.SHARDS) {
            Contention.retrying(() -> database.run(Sql.of(schema.sql().strip())))
                    .await();
        }
    }

    /** With the right columns but without the shards, or without transactions, rows would be missed or sent too early. */
    private static void checkSharding(Database database, Outbox outbox) {
        var own = Sql.of("table_schema = DATABASE() AND table_name = CAST(? AS CHAR)", outbox.table());
        var sound = Sql.of(
                """
                SELECT (SELECT COUNT(*) FROM information_schema.partitions WHERE ? AND partition_method = 'HASH' AND partition_expression LIKE '%shard%') = ?
                    AND EXISTS (SELECT 1 FROM information_schema.columns WHERE ? AND column_name = 'shard' AND LOWER(column_default) LIKE '%crc32%')
                    AND EXISTS (SELECT 1 FROM information_schema.tables WHERE ? AND engine = 'InnoDB')""",
                own, Outbox.SHARDS, own, own);
        if (database.count(sound).await() != 1) {
            throw new IllegalStateException(
                    "The table " + outbox.table()
                            + " is of another shape. It must be InnoDB, in 16 partitions by its shard, as `schema relay` has it");
        }
    }
}
