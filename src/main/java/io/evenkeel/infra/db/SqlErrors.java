package io.evenkeel.infra.db;

import io.evenkeel.infra.async.Outage;
import io.evenkeel.infra.async.Troubles;
import io.vertx.mysqlclient.MySQLException;
import java.util.Set;

/** Tells whose fault a failed statement is. */
final class SqlErrors {
    /** A duplicate key counts too: we insert only what we did not find, so someone has inserted it since. */
    private static final Set<Integer> CONTENTION =
            Set.of(/* record changed */ 1020, /* duplicate key */ 1062, /* lock wait */ 1205, /* deadlock */ 1213);

    /** The SQLSTATE classes of bad values, broken constraints and errors raised by triggers. */
    private static final Set<String> BAD_DATA_CLASSES = Set.of("22", "23", "45");

    private static final Set<Integer> BAD_DATA = Set.of(/* packet too large */ 1153, /* MySQL's CHECK */ 3819);

    private SqlErrors() {}

    /** What is not known to be the data's fault is an outage, so that a full disk or a lost grant makes no dead letters. */
    static Throwable classify(Throwable failure, DatabaseUrl url) {
        if (failure instanceof MySQLException error) {
            if (CONTENTION.contains(error.getErrorCode())) {
                return new Contention(Troubles.describe(error));
            }
            if (BAD_DATA.contains(error.getErrorCode())
                    || BAD_DATA_CLASSES.stream().anyMatch(error.getSqlState()::startsWith)) {
                return error;
            }
        }
        return new Outage("The database at " + url + " failed", failure);
    }
}
