package io.evenkeel.pattern.outbox;

import io.evenkeel.pattern.lease.LeaseStore;
import io.evenkeel.pattern.outbox.SimulatedConnection.Operation;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** The leases, on {@link SimulatedTables}. */
record SimulatedLeaseStore(SimulatedTables tables, SimulatedConnection connection) implements LeaseStore {
    @Override
    public Future<List<Shard>> all() {
        return connection.call(Operation.READ, this::shards);
    }

    @Override
    public Future<List<String>> heartbeat(String member, Duration term) {
        return connection.call(Operation.LEASE, () -> {
            tables.members.put(member, now() + term.toNanos());
            tables.members.values().removeIf(expiry -> expiry <= now());
            return List.copyOf(tables.members.keySet());
        });
    }

    @Override
    public Future<List<Shard>> hold(String member, Set<Integer> wanted, boolean newEpochs, Duration term) {
        return connection.call(newEpochs ? Operation.NEW_LEASE : Operation.LEASE, () -> {
            tables.leases.forEach((shard, row) -> {
                boolean mine = row.holder.equals(member);
                boolean isWanted = wanted.contains(shard);
                if (mine || (isWanted && row.expiresAt <= now())) {
                    row.epoch = mine && !newEpochs ? row.epoch : tables.unique();
                    row.holder = isWanted ? member : "";
                    row.expiresAt = isWanted ? now() + term.toNanos() : 0;
                }
            });
            return shards();
        });
    }

    @Override
    public Future<Void> addMissing(int shards) {
        return connection.run(Operation.LEASE, tables::addMissingLeases);
    }

    @Override
    public Future<Void> leave(String member) {
        return connection.run(Operation.LEASE, () -> tables.members.remove(member));
    }

    List<Shard> shards() {
        return tables.leases.entrySet().stream()
                .map(entry -> {
                    var row = entry.getValue();
                    long left = Math.max(0, row.expiresAt - now());
                    return new Shard(entry.getKey(), left > 0 ? row.holder : null, row.epoch, Duration.ofNanos(left));
                })
                .toList();
    }

    private long now() {
        return tables.time.nanos();
    }
}
