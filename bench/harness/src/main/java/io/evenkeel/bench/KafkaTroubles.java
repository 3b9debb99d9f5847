package io.evenkeel.bench;

import io.evenkeel.drill.stage.Jvm;
import io.evenkeel.drill.stage.Pace;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;

/** The kinds of trouble that a relay meets on Kafka. Each runs beside a healthy topic. */
record KafkaTroubles(Trial trial, HealthyTopic healthy) {
    private static final Results.Figure LAST_TOPIC = Results.Figure.time(
                    "From its creation until the last of 1,100 missing topics has drained")
            .offTheChart();

    private static final String NOT_JSON = "'{oops'";

    void none() {
        trial.measureSettled(healthy);
        trial.measureCpu();
    }

    void missingTopic() {
        var burst = Burst.of(300_000, trial.topic);
        trial.measure(healthy, burst);
        trial.measureRecovery(healthy, () -> kafka().create(trial.topic));
        trial.checkNothingLost(burst, trial.topic);
    }

    void rowsBehindADeadLetter() {
        kafka().create(trial.topic);
        trial.sql.run(
                "INSERT INTO outbox (topic, message_key, type, payload, headers) VALUES (?, 'eu.0', 'Dead', '0', "
                        + NOT_JSON + ")",
                trial.topic);
        Pace.until(
                "the dead letter",
                () -> trial.sql.number("SELECT COUNT(*) FROM outbox_parked WHERE state = 'DEAD'") == 1);
        var burst = Burst.of(500_000, trial.topic).withKeys(1);
        var sameKey = new SteadyWriter(trial.relay, trial.topic, number -> "eu.0", 10);
        try (sameKey) {
            trial.measure(healthy, burst);
            trial.measureCpu();
        }
        Method.check("Rows that overtook the dead letter", 0, kafka().size(trial.topic));
        trial.checkNothingLost(burst, trial.topic);
    }

    void rowsThatTheRelayRefuses() {
        kafka().create(trial.topic);
        measure(Burst.of(100_000, trial.topic).withHeaders(NOT_JSON));
    }

    void rowsThatKafkaRefuses() {
        kafka().create(List.of(onePartition(trial.topic).configs(Map.of("max.message.bytes", "100"))));
        measure(Burst.of(100_000, trial.topic));
    }

    void fullParkedTable() {
        var missing = trial.topic + "-missing";
        kafka().create(trial.topic);
        var burst = Burst.of(20_000, trial.topic).withTopic("IF(seq % 2, '" + trial.topic + "', '" + missing + "')");
        trial.sql.run("CREATE TRIGGER no_space BEFORE INSERT ON outbox_parked FOR EACH ROW"
                + " SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114, MESSAGE_TEXT = 'The table is full'");
        trial.measure(healthy, burst, "topic = '" + trial.topic + "'");
        trial.sql.run("DROP TRIGGER no_space");
        trial.awaitNone("outbox", Burst.ROWS);
        trial.checkNothingLost(burst, trial.topic);
    }

    void partitionBelowMinInSync() {
        try (var second = trial.relay.servers().secondKafkaBroker()) {
            second.start().awaitReady();
            kafka().create(List.of(
                    new NewTopic(trial.topic, Map.of(0, List.of(1, 2))).configs(Map.of("min.insync.replicas", "2"))));
            trial.sendBeforeTheTrouble();
            killAndAwaitFencing(second);
            var burst = Burst.of(1, trial.topic);
            trial.measure(healthy, burst);
            second.start().awaitReady();
            trial.awaitSent();
            trial.checkNothingLost(burst, trial.topic);
            killAndAwaitFencing(second);
        }
    }

    void deletedTopic() {
        kafka().create(trial.topic);
        trial.sendBeforeTheTrouble();
        kafka().delete(trial.topic);
        measure(Burst.of(1_000, trial.topic));
    }

    void manyMissingTopics() {
        var burst = Burst.overTopics(1_100, trial.topic);
        var last = Burst.topic(trial.topic, burst.rows());
        trial.measure(healthy, burst);
        kafka().create(last);
        double millis = Results.millis(() -> Pace.until("the last topic to drain", () -> kafka().size(last) > 0));
        trial.method.results().add(LAST_TOPIC, Method.OURS, millis);
        trial.checkNothingLost(burst, trial.topic);
    }

    void manyNewTopics() {
        var burst = Burst.overTopics(2_000, trial.topic);
        kafka().create(IntStream.rangeClosed(1, burst.rows())
                .mapToObj(number -> onePartition(Burst.topic(trial.topic, number)))
                .toList());
        trial.measure(healthy, burst);
        trial.awaitSent();
        trial.checkNothingLost(burst, trial.topic);
    }

    private void measure(Burst burst) {
        trial.measure(healthy, burst);
        trial.checkNothingLost(burst, trial.topic);
    }

    /** Until Kafka has fenced the broker, it counts as in sync and would be given the partitions of new topics. */
    private void killAndAwaitFencing(Jvm second) {
        second.kill();
        Pace.until("Kafka to fence its second broker", () -> kafka().inSync(trial.topic) == 1);
    }

    private Kafka kafka() {
        return trial.relay.servers().kafka;
    }

    private static NewTopic onePartition(String topic) {
        return new NewTopic(topic, 1, (short) 1);
    }
}
