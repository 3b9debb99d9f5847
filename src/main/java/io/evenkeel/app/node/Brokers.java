package io.evenkeel.app.node;

import io.evenkeel.app.config.Settings;
import io.evenkeel.infra.broker.Broker;
import io.evenkeel.infra.broker.kafka.KafkaBroker;
import io.evenkeel.infra.broker.kafka.KafkaSettings;
import io.vertx.core.Vertx;

/** Makes the client for a broker's URL. */
final class Brokers {
    private Brokers() {}

    static Broker connect(Vertx vertx, Settings settings, String url) {
        var broker = settings.broker();
        var address = url.substring(url.indexOf("://") + "://".length());
        return new KafkaBroker(
                vertx,
                new KafkaSettings(address, broker.properties()),
                "/" + settings.namespace(),
                broker.partitions());
    }
}
