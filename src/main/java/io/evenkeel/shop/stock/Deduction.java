package io.evenkeel.shop.stock;

import io.evenkeel.shop.messages.Reply.Verdict;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What stock has done about one order.
 *
 * @param verdict null if the order was cancelled before stock saw it
 * @param units what the order holds now, by sku
 */
public record Deduction(@Nullable Verdict verdict, Map<String, Long> units) {
    public Deduction {
        units = Map.copyOf(units);
    }
}
