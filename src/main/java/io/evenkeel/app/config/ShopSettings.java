package io.evenkeel.app.config;

import io.evenkeel.infra.db.DatabaseUrl;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What only the shop needs to know.
 *
 * @param databases a service that is not here uses the local server
 */
public record ShopSettings(
        StrategyName strategy,
        String namespace,
        Map<Service, DatabaseUrl> databases,
        int batchSize,
        Duration reconcilerGrace,
        boolean sampleData)
        implements RoleSettings {
    static ShopSettings from(Sources sources) {
        sources.refuse("is for relay, and not for serve", Stream.of(Keys.TABLE));
        var namespace =
                sources.get(Keys.NAMESPACE, ShopSettings::checkNamespace).orElse("evenkeel");
        return new ShopSettings(
                sources.oneOf(Keys.STRATEGY, List.of(StrategyName.values()), StrategyName::label),
                namespace,
                databases(sources, namespace),
                sources.number(Keys.BATCH_SIZE, 1, 1_000, 1_000),
                Duration.ofSeconds(sources.number(Keys.GRACE_SECONDS, 1, 86_400, 5)),
                sources.oneOf(Keys.SAMPLE_DATA, List.of(false, true), String::valueOf));
    }

    /** The database of a service on {@code server}. */
    public static DatabaseUrl databaseOn(DatabaseUrl server, String namespace, Service service) {
        return server.withName(namespace + "_" + service.label());
    }

    @Override
    public Collection<DatabaseUrl> urls() {
        return databases.values();
    }

    @Override
    public boolean needsLocalDatabase() {
        return databases.size() < Service.values().length;
    }

    @Override
    public Set<Kind> kinds() {
        return EnumSet.allOf(Kind.class);
    }

    private static Map<Service, DatabaseUrl> databases(Sources sources, String namespace) {
        var shared = sources.get(Keys.DATABASE, ShopSettings::server).flatMap(Function.identity());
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
