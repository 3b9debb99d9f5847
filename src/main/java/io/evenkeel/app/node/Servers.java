package io.evenkeel.app.node;

import static java.util.Objects.requireNonNullElse;

import io.evenkeel.app.config.Service;
import io.evenkeel.app.config.Settings;
import io.evenkeel.infra.db.DatabaseUrl;
import io.evenkeel.infra.local.DataDirectory;
import io.evenkeel.infra.local.DatabaseProgram;
import io.evenkeel.infra.local.LocalDatabase;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Where the databases and the broker are. For those that the settings leave open, it starts local ones. */
final class Servers implements AutoCloseable {
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    record Urls(Map<Service, DatabaseUrl> databases, String broker) {}

    Urls start(Settings settings) throws IOException, InterruptedException {
        var databases = new EnumMap<Service, DatabaseUrl>(Service.class);
        databases.putAll(settings.databases());
        boolean localDatabase = databases.size() < Service.values().length;
        var brokerUrl = settings.broker().url();
        if (!localDatabase && brokerUrl != null) {
            return new Urls(databases, brokerUrl);
        }
        var directory = keep(DataDirectory.open(settings.data()));
        var database = localDatabase
                ? keep(LocalDatabase.start(
                                directory.home("database"), List.of(DatabaseProgram.Flavour.values()), List.of()))
                        .url()
                : null;
        var broker = brokerUrl == null
                ? keep(Brokers.startLocal(settings.broker().type(), directory)).url()
                : null;
        directory.announce(database, broker);
        if (database != null) {
            Stream.of(Service.values())
                    .forEach(service -> databases.putIfAbsent(
                            service, Settings.databaseOn(DatabaseUrl.parse(database), settings.namespace(), service)));
        }
        return new Urls(databases, requireNonNullElse(brokerUrl, broker));
    }

    @Override
    public void close() {
        while (!opened.isEmpty()) {
            try {
                opened.pop().close();
            } catch (Exception e) {
                LoggerFactory.getLogger(Servers.class).warn("A local server did not stop cleanly", e);
            }
        }
    }

    private <T extends AutoCloseable> T keep(T server) {
        opened.push(server);
        return server;
    }
}
