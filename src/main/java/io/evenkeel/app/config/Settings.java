package io.evenkeel.app.config;

import static java.util.stream.Collectors.toMap;

import io.evenkeel.pattern.outbox.Polling;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * All that a node needs to know.
 *
 * @param migrate whether it may create and change tables
 * @param startPatience how long to wait for a database at the start
 */
public record Settings(
        RoleSettings role,
        HttpSettings http,
        Path data,
        BrokerSettings broker,
        Map<Kind, Integer> instances,
        Polling polling,
        Optional<Tokens> tokens,
        boolean migrate,
        Duration startPatience) {
    public static final int MAX_INSTANCES = 64;

    public static Settings ofShop(Sources sources) {
        return of(ShopSettings.from(sources), sources);
    }

    public static Settings ofRelay(Sources sources) {
        return of(RelaySettings.from(sources), sources);
    }

    public int instancesOf(Kind kind) {
        return instances.getOrDefault(kind, 0);
    }

    public boolean runs(Kind kind) {
        return instancesOf(kind) > 0;
    }

    public boolean sampleData() {
        return role instanceof ShopSettings shop && shop.sampleData();
    }

    private static Settings of(RoleSettings role, Sources sources) {
        var settings = new Settings(
                role,
                HttpSettings.from(sources),
                sources.get(Keys.DATA, Path::of).orElse(Path.of("data")),
                BrokerSettings.from(sources, role.strategy()),
                role.kinds().stream()
                        .collect(toMap(
                                Function.identity(),
                                kind -> sources.number(Keys.INSTANCES + kind.label(), 0, MAX_INSTANCES, 1))),
                new Polling(
                        Duration.ofMillis(sources.number(Keys.POLL_MILLIS, 1, 5_000, 50)),
                        Duration.ofMillis(sources.number(Keys.RETRY_MILLIS, 1, 600_000, 1_000))),
                Tokens.from(sources),
                sources.oneOf(Keys.MIGRATE, List.of(true, false), String::valueOf),
                Duration.ofSeconds(sources.number(Keys.START_SECONDS, 1, 86_400, 300)));
        settings.checkNothingIsForgotten(sources);
        settings.checkInstances();
        return settings;
    }

    /** A forgotten setting must not send real data to a local server, nor open the API to the network. */
    private void checkNothingIsForgotten(Sources sources) {
        var host = http.host();
        boolean databaseNamed = sources.text(Keys.DATABASE).isPresent() || !role.needsLocalDatabase();
        boolean brokerNamed = sources.text(Keys.BROKER).isPresent();
        if (!role.urls().isEmpty() && !databaseNamed) {
            throw new BadSetting("databases: give every service a URL, or the rest one with --database");
        }
        if (!role.urls().isEmpty() && !brokerNamed) {
            throw new BadSetting(
                    "--broker has no default with a database URL. Give its URL, or say kafka or rocketmq for a local one");
        }
        if (!HttpSettings.isLoopback(host) && !(databaseNamed && brokerNamed)) {
            throw new BadSetting("--host " + host
                    + " needs both --database and --broker. For local servers, say --database local --broker kafka");
        }
        if (!HttpSettings.isLoopback(host) && tokens.isEmpty()) {
            throw new BadSetting("--host " + host + " needs EVENKEEL_API_TOKEN and EVENKEEL_ADMIN_TOKEN");
        }
    }

    private void checkInstances() {
        if (Kind.lackPublisher(this::instancesOf)) {
            throw new BadSetting("--instances: an outbox-poller needs a broker-publisher on its node");
        }
        if (sampleData() && !(runs(Kind.STOCK_CONSUMER) && runs(Kind.LEDGER))) {
            throw new BadSetting("--sample-data needs a stock-consumer and a ledger on its node");
        }
    }
}
