package io.evenkeel.app.config;

import io.evenkeel.infra.db.DatabaseUrl;
import io.evenkeel.pattern.outbox.Outbox;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The relay's table, in the user's database or else in one on the local server. */
public record RelaySettings(Optional<DatabaseUrl> database, Outbox outbox) implements RoleSettings {
    private static final Set<Kind> KINDS = Set.of(Kind.HTTP, Kind.OUTBOX_POLLER, Kind.BROKER_PUBLISHER);

    static RelaySettings from(Sources sources) {
        sources.refuse(
                "is for serve, and not for relay",
                Stream.of(
                                Stream.of(
                                        Keys.STRATEGY,
                                        Keys.SAMPLE_DATA,
                                        Keys.NAMESPACE,
                                        Keys.PARTITIONS,
                                        Keys.BATCH_SIZE,
                                        Keys.GRACE_SECONDS),
                                Stream.of(Service.values()).map(service -> Keys.DATABASES + service.label()),
                                Stream.of(Kind.values())
                                        .filter(kind -> !KINDS.contains(kind))
                                        .map(kind -> Keys.INSTANCES + kind.label()))
                        .flatMap(Function.identity()));
        return new RelaySettings(
                sources.get(Keys.DATABASE, RelaySettings::database).flatMap(Function.identity()), outbox(sources));
    }

    public static Outbox outbox(Sources sources) {
        return new Outbox(sources.get(Keys.TABLE, RelaySettings::checkTable).orElse("outbox"));
    }

    @Override
    public Collection<DatabaseUrl> urls() {
        return database.stream().toList();
    }

    @Override
    public boolean needsLocalDatabase() {
        return database.isEmpty();
    }

    @Override
    public Set<Kind> kinds() {
        return KINDS;
    }

    @Override
    public StrategyName strategy() {
        return StrategyName.OUTBOX;
    }

    private static Optional<DatabaseUrl> database(String text) {
        var url = text.equals(LOCAL) ? Optional.<DatabaseUrl>empty() : Optional.of(DatabaseUrl.parse(text));
        if (url.isPresent() && url.get().name().isEmpty()) {
            throw new IllegalArgumentException(
                    "for relay, the URL must end in /name, the database that your service writes to");
        }
        return url;
    }

    /** It must leave room for the endings of the tables beside it. */
    private static String checkTable(String name) {
        if (!name.matches("[A-Za-z]\\w{0,47}")) {
            throw new IllegalArgumentException(
                    "expected up to 48 letters, digits and underscores, starting with a letter");
        }
        return name;
    }
}
