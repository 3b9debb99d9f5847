package io.evenkeel.app.operations;

import com.fasterxml.jackson.annotation.JsonValue;
import io.evenkeel.audit.Audit.Last;
import io.evenkeel.audit.Inspector.Agreement;
import io.evenkeel.infra.async.Troubles;
import io.evenkeel.pattern.outbox.OutboxStatus;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How the shop or the relay is doing. A figure is null when its server does not answer, and {@code errors} then says why.
 *
 * @param outbox of the cluster, like {@code consumers}, {@code deadLetters}, {@code agreement} and {@code nodes}
 * @param agreement null on a relay
 * @param nodesListed false if only this node is known
 * @param instances of this node, like {@code errors}
 */
public record Status(
        Role role,
        String strategy,
        String broker,
        @Nullable OutboxStatus outbox,
        List<Reading> consumers,
        @Nullable Long deadLetters,
        @Nullable Agreement agreement,
        @Nullable Last lastAudit,
        List<Cluster.Member> nodes,
        boolean nodesListed,
        Map<String, Integer> instances,
        List<Troubles.Trouble> errors) {

    public enum Role {
        SHOP,
        RELAY;

        @JsonValue
        String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** How far one kind of consumer is behind. */
    public record Reading(String name, String topic, String group, @Nullable Long lag) {}
}
