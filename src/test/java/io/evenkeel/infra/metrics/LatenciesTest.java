package io.evenkeel.infra.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class LatenciesTest {
    private static final Metric TIME = Metric.ofNode("time", "Time");

    @Property(tries = 50, seed = "6")
    void theMedianOfTwoNodesLiesInTheBucketOfTheTrueOne(
            @ForAll @Size(min = 1, max = 200) List<@IntRange(min = 1, max = 300_000) Integer> millis) {
        var nodes = List.of(new Meters(), new Meters());
        IntStream.range(0, millis.size())
                .forEach(i -> nodes.get(i % 2).timer(TIME).record(Duration.ofMillis(millis.get(i))));

        var both = nodes.get(0).latencies(TIME).plus(nodes.get(1).latencies(TIME));

        assertThat(bucket(both.percentiles().median()))
                .isEqualTo(bucket(millis.stream().sorted().toList().get((millis.size() - 1) / 2)));
        assertThat(both.minus(both).percentiles()).isNull();
    }

    private static long bucket(double millis) {
        return Latencies.BOUNDS.stream()
                .filter(bound -> bound.toMillis() < millis)
                .count();
    }
}
