package io.evenkeel.app.operations;

import io.evenkeel.infra.async.Troubles;
import io.evenkeel.pattern.outbox.OutboxStatus;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How the shop is doing. A figure is null when its server does not answer, and {@code errors} then says why.
 *
 * @param outbox of the cluster, like {@code consumers} and {@code deadLetters}
 * @param instances of this node, like {@code errors}
 */
public record Status(
        String strategy,
        String broker,
        @Nullable OutboxStatus outbox,
        List<Reading> consumers,
        @Nullable Long deadLetters,
        Map<String, Integer> instances,
        List<Troubles.Trouble> errors) {

    /** How far one kind of consumer is behind. */
    public record Reading(String name, String topic, String group, @Nullable Long lag) {}
}
