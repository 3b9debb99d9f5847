package io.evenkeel.shop.messages;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;

/** What a service answers to an order that is waiting for it. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes(@JsonSubTypes.Type(value = Reply.StockDecided.class, name = Reply.StockDecided.TYPE))
public sealed interface Reply {
    String orderId();

    /** Stock decides once for an order, and repeats that decision whenever it is asked. */
    record StockDecided(String orderId, Verdict verdict) implements Reply {
        static final String TYPE = "StockDecided";

        public StockDecided {
            Ids.check("orderId", orderId);
            requireNonNull(verdict, "verdict is missing");
        }
    }

    enum Verdict {
        DEDUCTED,
        OUT_OF_STOCK,
        UNKNOWN_PRODUCT
    }
}
