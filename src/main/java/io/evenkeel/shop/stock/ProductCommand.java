package io.evenkeel.shop.stock;

import io.evenkeel.pattern.idempotency.IdempotencyKey;
import java.util.List;

/** What the API may do to a product. */
public sealed interface ProductCommand {
    String sku();

    record Put(String sku, String name, long stock) implements ProductCommand {}

    record Adjust(String sku, long delta, IdempotencyKey key) implements ProductCommand {
        public static Adjust of(String key, String sku, long delta) {
            return new Adjust(sku, delta, IdempotencyKey.of(key, List.of(sku, delta)));
        }
    }
}
