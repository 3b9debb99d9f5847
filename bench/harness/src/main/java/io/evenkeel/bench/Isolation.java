package io.evenkeel.bench;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What each kind of trouble does to a healthy topic on the same relay. The kinds of one broker share a warm relay. */
final class Isolation {
    private static final List<String> SMALL_HEAP = List.of("-Xms256m", "-Xmx256m", "-XX:+ExitOnOutOfMemoryError");
    private static final int WARM_ROWS = 20_000;
    private static final int BROKERS = 3;

    private record Trouble<B extends Broker>(String name, BiConsumer<Trial, B> run) {}

    private static final List<Trouble<Kafka>> ON_KAFKA = List.of(
            onKafka("no trouble", KafkaTroubles::none),
            onKafka("300,000 rows for a missing topic", KafkaTroubles::missingTopic),
            onKafka("500,000 rows behind a dead letter", KafkaTroubles::rowsBehindADeadLetter),
            onKafka("100,000 rows that the relay refuses", KafkaTroubles::rowsThatTheRelayRefuses),
            onKafka("100,000 rows that Kafka refuses", KafkaTroubles::rowsThatKafkaRefuses),
            onKafka("a full parked table", KafkaTroubles::fullParkedTable),
            new Trouble<>("recovery, a key each", (trial, kafka) -> new Recovery(trial, 300_000).measure("a key each")),
            new Trouble<>("recovery, 1,000 keys", (trial, kafka) -> new Recovery(trial, 1_000).measure("1,000 keys")),
            onKafka("a partition below min.insync.replicas", KafkaTroubles::partitionBelowMinInSync),
            onKafka("a deleted topic", KafkaTroubles::deletedTopic),
            onKafka("1,100 missing topics", KafkaTroubles::manyMissingTopics),
            // Last, since its topics slow the broker down.
            onKafka("2,000 new topics", KafkaTroubles::manyNewTopics));

    private static final List<Trouble<RabbitMq>> ON_RABBITMQ = List.of(
            new Trouble<>("RabbitMQ, no trouble", (trial, rabbit) -> trial.beside(trial::measureSettled)),
            new Trouble<>("RabbitMQ, 4,200 unroutable keys", Isolation::unroutableKeys),
            new Trouble<>("RabbitMQ, 100,000 rows of one key", Isolation::busyKey));

    private static final List<Trouble<RocketMq>> ON_ROCKETMQ = List.of(
            new Trouble<>("RocketMQ, no trouble", (trial, rocket) -> trial.beside(trial::measureSettled)),
            new Trouble<>("RocketMQ, one of two masters stopped", Isolation::stoppedMaster));

    private final Method method;
    private final List<String> unfinished = new ArrayList<>();

    Isolation(Method method) {
        this.method = method;
    }

    void measure() {
        var servers = method.servers();
        measure(ON_KAFKA, () -> new Kafka(servers.kafka.address));
        measure(ON_RABBITMQ, () -> new RabbitMq(servers.directory("rabbitmq")));
        measure(ON_ROCKETMQ, () -> new RocketMq(servers));
        if (!unfinished.isEmpty()) {
            throw new IllegalStateException("These kinds did not finish, or lost rows: " + unfinished);
        }
    }

    private <B extends Broker> void measure(List<Trouble<B>> troubles, Supplier<B> start) {
        var left = troubles.stream()
                .filter(trouble -> trouble.name().contains(method.only()))
                .iterator();
        if (left.hasNext()) {
            try (var broker = start.get()) {
                while (left.hasNext()) {
                    measureUntilOneFails(left, broker);
                }
            }
        }
    }

    /** An earlier release never gets over some kinds of trouble. The kinds after such a one get a fresh relay. */
    private <B extends Broker> void measureUntilOneFails(Iterator<Trouble<B>> troubles, B broker) {
        try (var relay = Contender.relay(SMALL_HEAP, "--broker", broker.url()).apply(method.servers())) {
            warmUp(relay, broker);
            while (troubles.hasNext()) {
                var trouble = troubles.next();
                System.out.println("Starting " + trouble.name());
                try (var trial = new Trial(method, trouble.name(), relay, broker)) {
                    trouble.run().accept(trial, broker);
                } catch (IllegalStateException failure) {
                    System.out.println("  Failed: " + failure.getMessage());
                    unfinished.add(trouble.name());
                    return;
                }
            }
        }
    }

    /** Has the relay park rows, recover them, and send as many directly. */
    private void warmUp(Contender relay, Broker broker) {
        var end = Instant.now().plus(method.warmUp().dividedBy(BROKERS));
        while (Instant.now().isBefore(end)) {
            try (var trial = new Trial(method, "warming up", relay, broker)) {
                var burst = Burst.of(WARM_ROWS, trial.topic);
                burst.write(trial.sql);
                trial.awaitNone("outbox", Burst.ROWS);
                broker.create(trial.topic);
                trial.awaitSent();
                burst.write(trial.sql);
                trial.awaitSent();
            }
        }
    }

    private static Trouble<Kafka> onKafka(String name, Consumer<KafkaTroubles> run) {
        return new Trouble<>(
                name, (trial, kafka) -> trial.beside(healthy -> run.accept(new KafkaTroubles(trial, healthy))));
    }

    /** The unroutable rows go to the healthy topic's own exchange. */
    private static void unroutableKeys(Trial trial, RabbitMq rabbit) {
        trial.beside(healthy -> {
            var burst = Burst.of(4_200, healthy.name).withKey("CONCAT('us.', seq)");
            trial.measure(healthy, burst);
            trial.measureRecovery(healthy, () -> rabbit.bind(trial.topic, healthy.name, "us.#"));
            trial.checkNothingLost(burst, trial.topic);
        });
    }

    private static void busyKey(Trial trial, RabbitMq rabbit) {
        rabbit.create(trial.topic);
        var burst = Burst.of(100_000, trial.topic).withKeys(1);
        trial.beside(healthy -> trial.measure(healthy, burst));
        trial.checkNothingLost(burst, trial.topic);
    }

    /** The troubled topic is on both masters, and the healthy one on the master that goes on. */
    private static void stoppedMaster(Trial trial, RocketMq rocket) {
        rocket.createOnBothMasters(trial.topic);
        trial.sendBeforeTheTrouble();
        var burst = Burst.of(10_000, trial.topic);
        trial.beside(healthy -> {
            rocket.second.kill();
            trial.measure(healthy, burst);
        });
        rocket.second.start().awaitReady();
        trial.awaitSent();
        trial.checkNothingLost(burst, trial.topic);
    }
}
