package io.evenkeel.app.config;

import static java.util.stream.Collectors.toMap;

import io.evenkeel.infra.db.DatabaseUrl;
import io.evenkeel.pattern.outbox.Polling;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * All that a node needs to know.
 *
 * @param databases a service that is not here uses the local server
 * @param startPatience how long to wait for a database at the start
 */
public record Settings(
        String host,
        int port,
        Path data,
        StrategyName strategy,
        String namespace,
        Map<Service, DatabaseUrl> databases,
        BrokerSettings broker,
        Map<Kind, Integer> instances,
        int batchSize,
        Polling polling,
        Duration reconcilerGrace,
        Optional<Tokens> tokens,
        boolean sampleData,
        Duration startPatience) {

    private static final String LOCAL = "local";
    private static final int MAX_INSTANCES = 64;
    private static final Pattern LOOPBACK =
            Pattern.compile("localhost|127(\\.\\d{1,3}){3}|::1|\\[::1]", Pattern.CASE_INSENSITIVE);

    public static Settings from(Sources sources) {
        var namespace = sources.get(Keys.NAMESPACE, Settings::checkNamespace).orElse("evenkeel");
        var strategy = sources.oneOf(Keys.STRATEGY, List.of(StrategyName.values()), StrategyName::label);
        var settings = new Settings(
                sources.text(Keys.HOST).orElse("127.0.0.1"),
                sources.number(Keys.PORT, 0, 65_535, 8080),
                sources.get(Keys.DATA, Path::of).orElse(Path.of("data")),
                strategy,
                namespace,
                databases(sources, namespace),
                BrokerSettings.from(sources, strategy),
                Stream.of(Kind.values())
                        .collect(toMap(
                                Function.identity(),
                                kind -> sources.number(Keys.INSTANCES + kind.label(), 0, MAX_INSTANCES, 1))),
                sources.number(Keys.BATCH_SIZE, 1, 1_000, 1_000),
                new Polling(
                        Duration.ofMillis(sources.number(Keys.POLL_MILLIS, 1, 5_000, 50)),
                        Duration.ofMillis(sources.number(Keys.RETRY_MILLIS, 1, 600_000, 1_000))),
                Duration.ofSeconds(sources.number(Keys.GRACE_SECONDS, 1, 86_400, 5)),
                Tokens.from(sources),
                sources.oneOf(Keys.SAMPLE_DATA, List.of(false, true), String::valueOf),
                Duration.ofSeconds(sources.number(Keys.START_SECONDS, 1, 86_400, 300)));
        settings.checkNothingIsForgotten(sources);
        settings.checkInstances();
        return settings;
    }

    public static boolean isLoopback(String host) {
        return LOOPBACK.matcher(host).matches();
    }

    /** The database of a service on {@code server}. */
    public static DatabaseUrl databaseOn(DatabaseUrl server, String namespace, Service service) {
        return server.withName(namespace + "_" + service.label());
    }

    public int instancesOf(Kind kind) {
        return instances.getOrDefault(kind, 0);
    }

    /** A forgotten setting must not send real data to a local server, nor open the API to the network. */
    private void checkNothingIsForgotten(Sources sources) {
        boolean databaseNamed = sources.text(Keys.DATABASE).isPresent() || databases.size() == Service.values().length;
        boolean brokerNamed = sources.text(Keys.BROKER).isPresent();
        if (!databases.isEmpty() && !databaseNamed) {
            throw new BadSetting("databases: give every service a URL, or the rest one with --database");
        }
        if (!databases.isEmpty() && !brokerNamed) {
            throw new BadSetting(
                    "--broker has no default with a database URL. Give its URL, or say kafka or rocketmq for a local one");
        }
        if (!isLoopback(host) && !(databaseNamed && brokerNamed)) {
            throw new BadSetting("--host " + host
                    + " needs both --database and --broker. For local servers, say --database local --broker kafka");
        }
        if (!isLoopback(host) && tokens.isEmpty()) {
            throw new BadSetting("--host " + host + " needs EVENKEEL_API_TOKEN and EVENKEEL_ADMIN_TOKEN");
        }
    }

    private void checkInstances() {
        if (instancesOf(Kind.OUTBOX_POLLER) > 0 && instancesOf(Kind.BROKER_PUBLISHER) == 0) {
            throw new BadSetting("--instances: an outbox-poller needs a broker-publisher on its node");
        }
        if (sampleData && (instancesOf(Kind.STOCK_CONSUMER) == 0 || instancesOf(Kind.LEDGER) == 0)) {
            throw new BadSetting("--sample-data needs a stock-consumer and a ledger on its node");
        }
    }

    private static Map<Service, DatabaseUrl> databases(Sources sources, String namespace) {
        var shared = sources.get(Keys.DATABASE, Settings::server).flatMap(Function.identity());
        var urls = new EnumMap<Service, DatabaseUrl>(Service.class);
        for (var service : Service.values()) {
            sources.get(Keys.DATABASES + service.label(), DatabaseUrl::parse)
                    .or(() -> shared)
                    .ifPresent(
                            url -> urls.put(service, url.name().isEmpty() ? databaseOn(url, namespace, service) : url));
        }
        if (urls.values().stream().map(DatabaseUrl::toString).distinct().count() < urls.size()) {
            throw new BadSetting("databases: each service needs a database of its own");
        }
        return urls;
    }

    private static Optional<DatabaseUrl> server(String text) {
        if (text.equals(LOCAL)) {
            return Optional.empty();
        }
        var url = DatabaseUrl.parse(text);
        if (!url.name().isEmpty()) {
            throw new IllegalArgumentException("leave out /" + url.name()
                    + ", as each service has its own database. --namespace sets their prefix");
        }
        return Optional.of(url);
    }

    private static String checkNamespace(String text) {
        if (!text.matches("[a-z][a-z0-9_]{0,39}")) {
            throw new IllegalArgumentException(
                    "expected up to 40 lower-case letters, digits and underscores, starting with a letter");
        }
        return text;
    }
}
