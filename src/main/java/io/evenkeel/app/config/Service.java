package io.evenkeel.app.config;

import java.util.List;
import java.util.Locale;

/** The shop's services. Each has a database of its own, made from these folders under {@code sql/}. */
public enum Service {
    ORDERS("outbox idempotency deadletter txmessage reconciler eventstore orders"),
    STOCK("inbox idempotency deadletter stock"),
    POINTS("inbox deadletter points"),
    LEDGER("inbox deadletter eventstore ledger");

    private final String migrations;

    Service(String migrations) {
        this.migrations = migrations;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public List<String> migrations() {
        return List.of(migrations.split(" "));
    }
}
