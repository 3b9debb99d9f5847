package io.evenkeel.pattern.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class PollingTest {
    @Property(tries = 300, seed = "8")
    void aRestGrowsWithQuietAndWithLoadAndNeverOutlastsTheInterval(
            @ForAll @IntRange(min = 1, max = 5_000) int intervalMillis,
            @ForAll @IntRange(min = 1, max = 20_000) int count) {
        var polling = new Polling(Duration.ofMillis(intervalMillis), Duration.ofSeconds(1));

        assertThat(polling.restAfter(count)).isBetween(Duration.ofMillis(1), polling.restAfter(count + 1L));
        assertThat(polling.restAfter(Integer.MAX_VALUE)).isEqualTo(polling.interval());
        assertThat(polling.restAfterRows(count)).isBetween(Duration.ZERO, polling.restAfterRows(count + 1));
        assertThat(polling.restAfterRows(10))
                .as("a few rows are followed at once")
                .isZero();
        assertThat(polling.restAfterRows(8_000)).isEqualTo(Duration.ofMillis(Math.min(intervalMillis, 50)));
    }
}
