package io.evenkeel.infra.db;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.Futures;
import io.evenkeel.infra.async.Outage;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClientOptions;
import io.vertx.mysqlclient.MySQLBuilder;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.SqlConnection;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** A bounded pool of connections to one database. Every failure that is not the statement's own fault is an {@link Outage}. */
public final class Database implements Session {
    /**
     * The server ends a connection that stands idle for 10 s, which frees the locks of a frozen node. MariaDB would
     * turn a long IN list into a join, which locks rows that are not on the list.
     */
    private static final String SESSION =
            """
            SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;
            SET autocommit = 1, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION',
                wait_timeout = 10, net_read_timeout = 10, net_write_timeout = 10, innodb_lock_wait_timeout = 4
                /*M! , in_predicate_conversion_threshold = 0 */""";

    /** The pool drops an idle connection well before the server would. */
    private static final int IDLE_SECONDS = 6;
    /** After a failover, even a busy connection finds its way from the old server to the new. */
    private static final int LIFETIME_SECONDS = 30;
    /** The client has no query timeout, so a connection that stays silent for this long is closed. */
    private static final int SILENCE_SECONDS = 20;

    /** Repeats come in spells, and each would cost its batch a second try. */
    private static final Duration DOUBT = Duration.ofSeconds(5);

    private static final int CONNECT_SECONDS = 3;
    private static final int MAX_WAITING = 4_000;
    private final Vertx vertx;

    private final DatabaseUrl url;
    private final Pool pool;
    private volatile long doubtUntil = System.nanoTime();
    private final Barrier barrier;

    public Database(Vertx vertx, DatabaseUrl url, int connections) {
        this(vertx, url, connections, Barrier.NONE);
    }

    /** A pool on which a transaction that ends up writing nothing passes the barrier, so that what it has read is on disk too. */
    public Database(Vertx vertx, DatabaseUrl url, int connections, Barrier barrier) {
        this.barrier = barrier;
        this.vertx = vertx;
        this.url = url;
        this.pool = MySQLBuilder.pool()
                .using(vertx)
                .connectingTo(url.connectOptions())
                .with(new PoolOptions()
                        .setMaxSize(connections)
                        .setMaxWaitQueueSize(MAX_WAITING)
                        .setIdleTimeout(IDLE_SECONDS)
                        .setMaxLifetime(LIFETIME_SECONDS)
                        .setConnectionTimeout(CONNECT_SECONDS))
                .with(new NetClientOptions()
                        .setConnectTimeout(CONNECT_SECONDS * 1_000)
                        .setReadIdleTimeout(SILENCE_SECONDS))
                .withConnectHandler(
                        connection -> connection.query(SESSION).execute().eventually(connection::close))
                .build();
    }

    /** Lends one connection to some blocking work at the start. */
    public static void briefly(Vertx vertx, DatabaseUrl url, Consumer<Database> work) {
        var database = new Database(vertx, url, 1);
        try {
            work.accept(database);
        } finally {
            database.close().await();
        }
    }

    @Override
    public Future<List<RowSet<Row>>> runAll(List<Sql> statements) {
        return withConnection(connection -> session(connection).runAll(statements));
    }

    /**
     * Runs {@code work} and commits. If it loses a race, it is run again from the start, so it must have no effect
     * outside the transaction. After an outage the commit may or may not have happened.
     */
    public <T> Future<T> transaction(Function<Transaction, Future<T>> work) {
        var first = new AtomicBoolean(true);
        return Contention.retrying(() -> attempt(work, first.getAndSet(false) && System.nanoTime() - doubtUntil > 0)
                .onFailure(failure -> {
                    if (failure instanceof Contention) {
                        doubtUntil = System.nanoTime() + DOUBT.toNanos();
                    }
                }));
    }

    /** Commits the writes that {@code work} queues in a single round trip, so no lock ever waits for this node. */
    public Future<Void> write(Consumer<Transaction> work) {
        return transaction(transaction -> {
            work.accept(transaction);
            return succeededFuture();
        });
    }

    /** The same as {@link #runAll}, but what the statements have read is on disk by the time it is given. */
    public Future<List<RowSet<Row>>> runAllFlushed(List<Sql> statements) {
        return runAll(
                Stream.concat(statements.stream(), Stream.of(barrier.write())).toList());
    }

    /** Succeeds if the server answers and takes writes. */
    public Future<Void> checkWritable() {
        return count(Sql.of("SELECT CAST(@@read_only AS CHAR) NOT IN ('0', 'OFF')"))
                .compose(readOnly -> readOnly == 0
                        ? succeededFuture()
                        : failedFuture(new Outage("The database at " + url + " is read-only")));
    }

    public Future<Void> close() {
        return pool.close();
    }

    /** Runs {@code work} and commits, once. If it loses a race, it fails with {@link Contention}. */
    public <T> Future<T> attempt(Function<Transaction, Future<T>> work) {
        return attempt(work, /* hopeful= */ false);
    }

    private <T> Future<T> attempt(Function<Transaction, Future<T>> work, boolean hopeful) {

        return withConnection(connection -> {
            var transaction = new Transaction(session(connection), hopeful);
            return Futures.attempt(() -> work.apply(transaction))
                    .compose(result -> transaction.commit(barrier).map(result))
                    .recover(failure ->
                            connection.query("ROLLBACK").execute().transform(ignored -> failedFuture(failure)));
        });
    }

    public Future<Snapshot> snapshot() {
        var begin = List.of(
                Sql.of("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"),
                Sql.of("START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT"));
        return connection().compose(connection -> session(connection)
                .runAll(begin)
                .map(new Snapshot(
                        session(connection),
                        () -> connection.query("ROLLBACK").execute().transform(ignored -> connection.close())))
                .onFailure(ignored -> connection.close()));
    }

    /** A pool of its own to the same database, for work that must not queue behind this one's. */
    public Database anotherPool(int connections) {
        return new Database(vertx, url, connections, barrier);
    }

    private Future<SqlConnection> connection() {
        return pool.getConnection()
                .recover(failure -> failedFuture(new Outage("No connection to the database at " + url, failure)));
    }

    private <T> Future<T> withConnection(Function<SqlConnection, Future<T>> work) {
        return connection().compose(connection -> Futures.attempt(() -> work.apply(connection))
                .onComplete(ignored -> connection.close()));
    }

    private Session session(SqlConnection connection) {
        return statements -> connection
                .query(Sql.join(";", statements).text())
                .execute()
                .recover(failure -> failedFuture(SqlErrors.classify(failure, url)))
                .map(first ->
                        Stream.iterate(first, Objects::nonNull, RowSet::next).toList());
    }
}
