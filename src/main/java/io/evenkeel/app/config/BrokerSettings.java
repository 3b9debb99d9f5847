package io.evenkeel.app.config;

import io.evenkeel.infra.broker.kafka.KafkaSettings;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which broker to use.
 *
 * @param url null for a local one
 * @param properties for its client; they may hold secrets
 * @param partitions of the topics that we create
 */
public record BrokerSettings(Type type, @Nullable String url, Map<String, String> properties, int partitions) {
    private static final String SERVERS = "((?:[\\w.-]+|\\[[\\p{XDigit}:.]+]):\\d{1,5},?)+";

    public enum Type {
        KAFKA;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static BrokerSettings from(Sources sources) {
        var properties = sources.under(Keys.BROKER_PROPERTIES);
        int partitions = sources.number(Keys.PARTITIONS, 1, 1_024, 4);
        var url = sources.get(Keys.BROKER, BrokerSettings::check)
                .filter(text -> text.contains("://"))
                .orElse(null);
        try {
            KafkaSettings.check(properties);
        } catch (IllegalArgumentException e) {
            throw new BadSetting("brokerProperties: " + e.getMessage());
        }
        return new BrokerSettings(Type.KAFKA, url, properties, partitions);
    }

    @Override
    public String toString() {
        return type.label();
    }

    private static String check(String text) {
        if (!text.equals("kafka") && !text.matches("kafka://" + SERVERS)) {
            throw new IllegalArgumentException("expected kafka, or kafka://host:port,...");
        }
        return text;
    }
}
