package io.evenkeel.app.cli;

import io.evenkeel.app.config.Keys;
import io.evenkeel.app.config.Settings;
import io.evenkeel.app.node.Node;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code serve}. */
@CommandLine.Command(name = "serve", description = "Runs the shop. This is the default command.")
final class Serve implements Callable<Integer> {
    @Mixin
    private final Options options = new Options();

    @Option(
            names = "--host",
            paramLabel = "HOST",
            description = "Where to listen (127.0.0.1). Any but loopback needs tokens.")
    private @Nullable String host;

    @Option(names = "--port", paramLabel = "PORT", description = "The port (8080), or 0 for any that is free.")
    private @Nullable String port;

    @Option(names = "--data", paramLabel = "DIR", description = "Home of the local servers (./data).")
    private @Nullable String data;

    @Option(
            names = "--strategy",
            paramLabel = "NAME",
            description = "outbox (the default), transactional or event-sourcing.")
    private @Nullable String strategy;

    @Option(
            names = "--database",
            paramLabel = "URL",
            description = "mysql://user:password@host:port, or local (the default).")
    private @Nullable String database;

    @Option(
            names = "--broker",
            paramLabel = "URL",
            description =
                    "kafka://host:port,..., rocketmq://host:port or amqp://...; or kafka or rocketmq for a local one (kafka; rocketmq for transactional).")
    private @Nullable String broker;

    @Option(
            names = "--namespace",
            paramLabel = "NAME",
            description = "Prefix of the databases, topics and consumer groups (evenkeel).")
    private @Nullable String namespace;

    @Option(
            names = "--instances",
            paramLabel = "KIND=N",
            description =
                    "How many of a verticle to run (1 of each); repeatable. Kinds: http, order, outbox-poller, broker-publisher, stock-consumer, points-consumer, ledger.")
    private Map<String, String> instances = new HashMap<>();

    @Option(names = "--sample-data", description = "Adds a few products and accounts, for a first look.")
    private @Nullable Boolean sampleData;

    @Override
    public Integer call() throws Exception {
        instances.forEach((kind, count) -> options.with(Keys.INSTANCES + kind, count));
        var settings = Settings.from(options.with(Keys.HOST, host)
                .with(Keys.PORT, port)
                .with(Keys.DATA, data)
                .with(Keys.STRATEGY, strategy)
                .with(Keys.DATABASE, database)
                .with(Keys.BROKER, broker)
                .with(Keys.NAMESPACE, namespace)
                .with(Keys.SAMPLE_DATA, sampleData)
                .sources());
        Resolver.chooseFor(settings);
        return Signals.runUntilStopped(
                () -> Node.start(settings), node -> node.working().onSuccess(ignored -> announce(node, settings)));
    }

    private static void announce(Node node, Settings settings) {
        System.out.println(
                "Evenkeel is ready" + node.url().map(url -> " at " + url).orElse(", with no http verticle"));
        if (settings.sampleData() && settings.tokens().isEmpty()) {
            node.url()
                    .ifPresent(url -> System.out.printf(
                            """

                    Place an order:

                      curl %s/orders -H 'Idempotency-Key: first' -H 'Prefer: wait=5' \\
                        -d '{"userId": "alice", "items": [{"sku": "kettle", "quantity": 2, "unitPrice": 1999}]}'

                    """,
                            url));
        }
    }
}
