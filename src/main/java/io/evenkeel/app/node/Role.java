package io.evenkeel.app.node;

import io.evenkeel.app.config.Kind;
import io.evenkeel.app.config.RelaySettings;
import io.evenkeel.app.config.Settings;
import io.evenkeel.app.config.ShopSettings;
import io.evenkeel.app.operations.Operations;
import io.evenkeel.audit.Landscape;
import io.evenkeel.infra.async.OrderlyVerticle;
import io.evenkeel.infra.async.Troubles;
import io.evenkeel.infra.broker.Broker;
import io.evenkeel.infra.db.DatabaseUrl;
import io.evenkeel.infra.metrics.Meters;
import io.evenkeel.pattern.outbox.Outbox;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** What a node is made of, beside the pollers, publishers and operations routes that every node has. */
sealed interface Role permits Shop, Relay {
    /** {@code local} is the local database server, if the settings need one. */
    static Role of(Settings settings, Optional<DatabaseUrl> local, Troubles troubles, Meters meters) {
        return settings.role() instanceof ShopSettings shop
                ? new Shop(settings, shop, local, troubles, meters)
                : new Relay(settings, (RelaySettings) settings.role(), local);
    }

    Outbox outbox();

    DatabaseUrl outboxDatabase();

    Broker.Setup brokerSetup();

    /** Waits for the databases, and makes or checks their tables. It blocks. */
    void prepareDatabases(Vertx vertx) throws InterruptedException;

    /** Where the shop's services are. A relay has none. */
    default Optional<Landscape> landscape() {
        return Optional.empty();
    }

    default List<Operations.Reader> consumers() {
        return List.of();
    }

    default Map<Kind, Supplier<OrderlyVerticle>> verticles(Broker broker) {
        return Map.of();
    }
}
