package io.evenkeel.audit;

import static java.util.stream.Collectors.toSet;

import java.math.BigInteger;
import java.security.SecureRandom;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Finds the keys whose amounts do not add up to zero, in memory that does not grow with their number. Amounts are
 * weighted by a random hash of their key and summed in buckets. A bucket that is not zero in the end is suspect, and a
 * second pass need look only at its few keys. Two errors cancel out with a chance of about one in 2^61.
 */
final class Tally {
    private static final int BUCKETS = 1 << 18;
    private static final BigInteger PRIME = BigInteger.TWO.pow(61).subtract(BigInteger.ONE);

    private final long[] sums = new long[BUCKETS];
    private final long seed = new SecureRandom().nextLong();

    void add(String key, BigInteger amount) {
        long hash = hash(key);
        int bucket = bucket(hash);
        sums[bucket] = amount.multiply(BigInteger.valueOf(hash))
                .add(BigInteger.valueOf(sums[bucket]))
                .mod(PRIME)
                .longValue();
    }

    /** A test for the keys of the first {@code limit} suspect buckets, or none if all is well. */
    Optional<Predicate<String>> suspects(int limit) {
        var suspect = IntStream.range(0, BUCKETS)
                .filter(bucket -> sums[bucket] != 0)
                .limit(limit)
                .boxed()
                .collect(toSet());
        return suspect.isEmpty() ? Optional.empty() : Optional.of(key -> suspect.contains(bucket(hash(key))));
    }

    private long hash(String key) {
        long hash = seed;
        for (int i = 0; i < key.length(); i++) {
            hash = new SplittableRandom(hash ^ key.charAt(i)).nextLong();
        }
        return hash;
    }

    private static int bucket(long hash) {
        return Math.floorMod(hash, BUCKETS);
    }
}
