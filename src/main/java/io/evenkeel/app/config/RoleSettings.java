package io.evenkeel.app.config;

import io.evenkeel.infra.db.DatabaseUrl;
import java.util.Collection;
import java.util.Set;

/** What a node is for: the shop, or the relay. */
public sealed interface RoleSettings permits ShopSettings, RelaySettings {
    /** What {@code --database} takes for the local server. */
    String LOCAL = "local";

    /** The user's own databases. The local server stands in for any other. */
    Collection<DatabaseUrl> urls();

    boolean needsLocalDatabase();

    /** The kinds of verticle that it has. */
    Set<Kind> kinds();

    StrategyName strategy();
}
