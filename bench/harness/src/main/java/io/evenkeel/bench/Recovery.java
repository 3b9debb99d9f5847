package io.evenkeel.bench;

import io.evenkeel.drill.stage.Pace;

/** How fast parked rows leave once their topic exists, beside a plain drain of the same rows by the same relay. */
record Recovery(Trial trial, int keys) {
    private static final int ROWS = 300_000;

    void measure(String shape) {
        var figure = Results.Figure.rate("Sending 300,000 rows of 200 bytes, " + shape, "rows/s")
                .offTheChart();
        for (int run = 0; run < trial.method.runs(); run++) {
            trial.method.results().add(figure, "a plain drain", drain());
            trial.method.results().add(figure, "recovery from the parked table", recover());
        }
    }

    /** Returns the rows a second. */
    private double drain() {
        var topic = trial.newTopicName();
        var burst = Burst.of(ROWS, topic).withKeys(keys);
        kafka().create(topic);
        double rate = Drain.run(trial.relay, topic, ROWS, /* deletes= */ true, burst::write);
        trial.checkNothingLost(burst, topic);
        return rate;
    }

    /** Returns the rows a second, timed from the topic's creation until the topic has them all and the parked table has none. */
    private double recover() {
        var topic = trial.newTopicName();
        var burst = Burst.of(ROWS, topic).withKeys(keys);
        burst.write(trial.sql);
        trial.awaitNone("outbox", Burst.ROWS);
        kafka().create(topic);
        double millis = Results.millis(() -> {
            Pace.until("the parked rows to be sent", () -> kafka().size(topic) >= ROWS);
            trial.awaitSent();
        });
        trial.checkNothingLost(burst, topic);
        return ROWS * 1e3 / millis;
    }

    private Kafka kafka() {
        return trial.relay.servers().kafka;
    }
}
