package io.evenkeel.app.config;

import static java.util.Objects.requireNonNull;

import io.evenkeel.infra.broker.Broker;
import io.evenkeel.infra.broker.kafka.KafkaSettings;
import io.evenkeel.infra.broker.rabbitmq.RabbitSettings;
import io.evenkeel.infra.broker.rocketmq.RocketSettings;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which broker to use.
 *
 * @param url null for a local one
 * @param properties for its client; like the URL, they may hold secrets
 * @param partitions of the topics that we create
 */
public record BrokerSettings(Type type, @Nullable String url, Map<String, String> properties, int partitions) {
    private static final String SERVER = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+]):\\d{1,5}";
    private static final String SERVERS = "(://" + SERVER + "(," + SERVER + "){0,99})?";

    public enum Type {
        KAFKA("kafka" + SERVERS),
        ROCKETMQ("rocketmq" + SERVERS),
        RABBITMQ("amqps?://.+");

        private final String form;

        Type(String form) {
            this.form = form;
        }

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        private static Type of(String text) {
            return Stream.of(values())
                    .filter(type -> text.matches(type.form))
                    .findFirst()
                    .orElseThrow(
                            () -> new IllegalArgumentException(
                                    "expected kafka or rocketmq for a local one; or kafka://host:port, rocketmq://host:port or an amqp URL"));
        }
    }

    static BrokerSettings from(Sources sources, StrategyName strategy) {
        var type = sources.get(Keys.BROKER, Type::of)
                .orElse(strategy == StrategyName.TRANSACTIONAL ? Type.ROCKETMQ : Type.KAFKA);
        if (strategy == StrategyName.TRANSACTIONAL && type != Type.ROCKETMQ) {
            throw new BadSetting("--strategy transactional needs RocketMQ: " + type.label()
                    + " has no half messages, and never checks back on a transaction. Use --strategy outbox with it");
        }
        var url = sources.text(Keys.BROKER).filter(text -> text.contains("://")).orElse(null);
        var properties = sources.under(Keys.BROKER_PROPERTIES);
        try {
            switch (type) {
                case KAFKA -> KafkaSettings.check(properties);
                case ROCKETMQ -> RocketSettings.check(properties);
                case RABBITMQ -> new RabbitSettings(requireNonNull(url), properties);
            }
        } catch (IllegalArgumentException e) {
            throw new BadSetting("broker or brokerProperties: " + e.getMessage());
        }
        return new BrokerSettings(type, url, properties, sources.number(Keys.PARTITIONS, 1, Broker.MAX_PARTITIONS, 4));
    }

    @Override
    public String toString() {
        return type.label();
    }
}
