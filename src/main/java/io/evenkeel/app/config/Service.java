package io.evenkeel.app.config;

import io.evenkeel.infra.db.Schema;
import io.evenkeel.pattern.outbox.OutboxTables;
import java.util.Locale;

/** The shop's services. Each has a database of its own, made by these scripts under {@code sql/}. */
public enum Service {
    ORDERS,
    STOCK,
    POINTS,
    LEDGER;

    private static final String IDEMPOTENCY = "idempotency/V2__idempotency_keys.sql";
    private static final String INBOX = "inbox/V3__inbox.sql";
    private static final String DEAD_LETTERS = "deadletter/V4__dead_letters.sql";
    private static final String EVENTS = "eventstore/V10__events.sql";

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public Schema schema() {
        return switch (this) {
            case ORDERS ->
                new Schema(
                        OutboxTables.SCRIPT,
                        IDEMPOTENCY,
                        DEAD_LETTERS,
                        "orders/V5__orders.sql",
                        "txmessage/V8__fences.sql",
                        "reconciler/V9__watch_list.sql",
                        EVENTS);
            case STOCK -> new Schema(IDEMPOTENCY, INBOX, DEAD_LETTERS, "stock/V6__products.sql");
            case POINTS -> new Schema(INBOX, DEAD_LETTERS, "points/V7__balances.sql");
            case LEDGER -> new Schema(INBOX, DEAD_LETTERS, EVENTS, "ledger/V11__ledger.sql");
        };
    }
}
