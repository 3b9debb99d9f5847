package io.evenkeel.app.node;

import io.evenkeel.app.config.RelaySettings;
import io.evenkeel.app.config.Settings;
import io.evenkeel.app.operations.NodeTable;
import io.evenkeel.infra.broker.Broker;
import io.evenkeel.infra.db.Database;
import io.evenkeel.infra.db.DatabaseServer;
import io.evenkeel.infra.db.DatabaseUrl;
import io.evenkeel.infra.db.ScriptRunner;
import io.evenkeel.infra.db.Sql;
import io.evenkeel.pattern.outbox.Outbox;
import io.evenkeel.pattern.outbox.OutboxTables;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Optional;

/** The outbox alone, on a table in a user's own database. */
record Relay(Settings settings, RelaySettings relay, Optional<DatabaseUrl> local) implements Role {
    /** The database that a first look gets on the local server. */
    private static final String LOCAL_NAME = "relay";

    @Override
    public Outbox outbox() {
        return relay.outbox();
    }

    @Override
    public DatabaseUrl outboxDatabase() {
        return relay.database().orElseGet(() -> local.orElseThrow().withName(LOCAL_NAME));
    }

    /** The topics are the user's, so it creates none. */
    @Override
    public Broker.Setup brokerSetup() {
        return new Broker.Setup("/" + outboxDatabase().name() + "/" + outbox().table(), List.of(), 0);
    }

    @Override
    public void prepareDatabases(Vertx vertx) throws InterruptedException {
        boolean encrypted = DatabaseServer.await(vertx, outboxDatabase(), settings.startPatience());
        local.ifPresent(server -> Database.briefly(
                vertx, server, database -> database.run(Sql.of("CREATE DATABASE IF NOT EXISTS ?", Sql.name(LOCAL_NAME)))
                        .await()));
        Database.briefly(vertx, outboxDatabase(), database -> {
            var tables = new OutboxTables(database, outbox(), schemaCommand());
            if (settings.migrate()) {
                tables.migrate(new ScriptRunner(outboxDatabase(), encrypted));
                NodeTable.offer(database, outbox());
            } else {
                tables.check();
            }
        });
    }

    private String schemaCommand() {
        return outbox().table().equals("outbox") ? "schema relay" : "schema relay --table " + outbox().table();
    }
}
