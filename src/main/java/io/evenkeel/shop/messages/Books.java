package io.evenkeel.shop.messages;

import io.evenkeel.infra.db.Walk;
import io.evenkeel.pattern.inbox.Inbox;
import java.math.BigInteger;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A service's inbox and totals, read-only, with what it takes to judge them. Only the reconciler and the audit use it.
 *
 * @param <E> what the inbox records
 */
public interface Books<E> {
    /** A figure that the inbox's records must add up to, or two of the service's own that must be equal. */
    record Total(String key, BigInteger amount, Optional<Difference> flaw) {}

    record Difference(String expected, String found) {}

    Inbox<E> inbox();

    /** What the totals are of, such as {@code product}, and what they count. */
    String subject();

    String unit();

    /** Whether the inbox must come to hold this version of an order. */
    boolean concerns(OrderHead order);

    /** Judges a record by an order that is settled, and that the inbox has caught up with. */
    Optional<Difference> compare(Order order, @Nullable E record);

    /** What one record adds to which totals. */
    Map<String, Long> postings(E record);

    Walk<Total> totals();
}
