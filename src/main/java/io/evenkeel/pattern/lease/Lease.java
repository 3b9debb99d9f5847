package io.evenkeel.pattern.lease;

import java.util.Map;
import java.util.Set;

/**
 * The right to work on some shards. A write that is made under a lease commits only while each shard still has this holder and epoch.
 *
 * @param epochs by shard. An epoch rises whenever anyone starts work on the shard, so a write that was decided earlier is refused, even if
 *     the shard has come back to the same holder.
 */
public record Lease(String holder, Map<Integer, Long> epochs) {
    public Set<Integer> shards() {
        return epochs.keySet();
    }

    public boolean isEmpty() {
        return epochs.isEmpty();
    }
}
