package io.evenkeel.pattern.lease;

import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Who is alive, and who holds which shard, by the database's clock. */
public interface LeaseStore {
    /** {@code holder} is null if the shard is free or its lease has run out. */
    record Shard(int shard, @Nullable String holder, long epoch, Duration left) {}

    /** The shards that have a row. */
    Future<List<Shard>> all();

    /** Records that {@code member} is alive for another term, and lists all who are, in an order that all agree on. */
    Future<List<String>> heartbeat(String member, Duration term);

    /**
     * Renews or takes those of {@code wanted} that no one else holds, gives up all others, and lists the shards that have a row.
     *
     * @param newEpochs whether renewed shards get a new epoch too, as newly taken ones always do
     */
    Future<List<Shard>> hold(String member, Set<Integer> wanted, boolean newEpochs, Duration term);

    /** Inserts the rows that are missing for the shards 0 to {@code shards - 1}. */
    Future<Void> addMissing(int shards);

    /** Takes {@code member} off the list, and with it all who have died. */
    Future<Void> leave(String member);
}
