package io.evenkeel.pattern.lease;

import static io.vertx.core.Future.failedFuture;
import static java.util.stream.Collectors.toSet;

import io.evenkeel.infra.async.Outage;
import io.evenkeel.infra.db.Database;
import io.evenkeel.infra.db.Transaction;
import io.evenkeel.pattern.lease.LeaseStore.Lease;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.mysqlclient.MySQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One member's leases. It renews them on a beat of its own, so a slow batch loses none, and hands over between batches. */
public final class Leases {
    private static final Duration TERM = Duration.ofSeconds(8);
    private static final Duration BEAT = Duration.ofMillis(400);
    /** A lease that has missed this much of its renewals is probably a dead node's. */
    private static final Duration STALE = Duration.ofMillis(1_500);

    private static final int NULL_NOT_ALLOWED = 1048;

    private final Database database;
    private final LeaseStore store;
    private final int shards;
    private final String owner;
    private final Promise<Void> settled = Promise.promise();
    private Set<Integer> share = Set.of();
    private Set<Integer> held = Set.of();
    private Set<Integer> inUse = Set.of();
    private long renewedAt;
    private boolean alone;
    private long asideUntil = System.nanoTime();

    /** Leases on the shards 0 to {@code shards - 1} in the tables of {@code name}, for a member on the node {@code node}. */
    public Leases(Database database, String name, int shards, String node) {
        this.database = database;
        this.store = new LeaseStore(database, name);
        this.shards = shards;
        this.owner = node + "/" + UUID.randomUUID().toString().substring(0, 8);
    }

    /** Every n-th shard. Members that see the same list agree without a word. */
    static Set<Integer> shareOf(String member, List<String> members, int shards) {
        return IntStream.range(0, shards)
                .filter(shard -> !members.isEmpty()
                        && members.get(shard % members.size()).equals(member))
                .boxed()
                .collect(toSet());
    }

    /** One beat, to be run in a {@link Loop}. */
    public Future<Duration> beat() {
        long started = System.nanoTime();
        if (standsAside()) {
            return release().map(Duration.ofNanos(asideUntil - started));
        }
        return store.attend(owner, TERM)
                .compose(members -> {
                    alone = members.size() == 1;
                    share = shareOf(owner, members, shards);
                    var wanted = Stream.concat(share.stream(), inUse.stream()).collect(toSet());
                    // What is about to be given up must not be used, even if the answer gets lost.
                    held = held.stream().filter(wanted::contains).collect(toSet());
                    return store.hold(owner, wanted, TERM);
                })
                .map(leases -> {
                    held = leases.stream()
                            .filter(lease -> owner.equals(lease.owner()))
                            .map(Lease::shard)
                            .collect(toSet());
                    renewedAt = started;
                    if (leases.stream().allMatch(lease -> lease.left().compareTo(TERM.minus(STALE)) > 0)) {
                        settled.tryComplete();
                    }
                    return BEAT;
                });
    }

    /** Completes once every shard has a living owner. */
    public Future<Void> settled() {
        return settled.future();
    }

    /** The shards to work on now. They are kept until the next call, even if they become another's share. */
    public Set<Integer> use() {
        inUse = usable();
        return inUse;
    }

    /** Those of the last {@link #use}. */
    public Set<Integer> inUse() {
        return inUse;
    }

    /** Whether {@link #use} would give other shards now. */
    public boolean areChanging() {
        return !usable().equals(inUse);
    }

    /** False once the leases have run out by this node's clock, as when it wakes from a freeze. */
    public boolean mayHold() {
        return !held.isEmpty() && !standsAside() && System.nanoTime() - renewedAt < TERM.toNanos();
    }

    /** Commits the writes only if the shards in use are still this member's. */
    public Future<Void> whileHeld(Consumer<Transaction> writes) {
        var fence = store.fence(owner, inUse);
        return database.write(transaction -> {
                    transaction.write(fence);
                    writes.accept(transaction);
                })
                .recover(failure -> failedFuture(
                        failure instanceof MySQLException error && error.getErrorCode() == NULL_NOT_ALLOWED
                                ? new Outage("A lease ran out during a batch")
                                : failure));
    }

    /** Lets the other members, if there are any, have everything for a term. It is for a member that gets nothing done. */
    public void standAside() {
        if (!alone) {
            asideUntil = System.nanoTime() + TERM.toNanos();
        }
    }

    /** Hands everything over at once. If the database is away, the leases just run out. */
    public Future<Void> release() {
        held = Set.of();
        return store.leave(owner)
                .compose(ignored -> store.hold(owner, Set.of(), TERM))
                .<Void>mapEmpty()
                .otherwiseEmpty();
    }

    private boolean standsAside() {
        return System.nanoTime() - asideUntil < 0;
    }

    private Set<Integer> usable() {
        return mayHold() ? held.stream().filter(share::contains).collect(toSet()) : Set.of();
    }
}
