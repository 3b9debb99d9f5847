package io.evenkeel.pattern.outbox;

import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.infra.broker.Receipt;
import io.evenkeel.infra.broker.Receipt.Kind;
import io.vertx.core.buffer.Buffer;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class OrderPerKeyTest {
    private static final Duration SECOND = Duration.ofSeconds(1);

    @Property(tries = 1_000, seed = "3")
    void whateverTheReceiptsNoRowIsSentAheadOfItsLaneOrDeletedUnsent(@ForAll long seed) {
        var random = new Random(seed);
        var rows = LongStream.range(0, 40)
                .mapToObj(id -> row(2 * id, "topic" + random.nextInt(2), "key" + random.nextInt(4), 0))
                .toList();
        var firstParked = Map.of(rows.get(0).lane(), 2L * random.nextInt(40) - 1);
        var acknowledged = new HashSet<Long>();
        var settlement = new Settlement(rows, firstParked, topic -> false, SECOND);

        var sending = new Waves(
                        messages -> {
                            for (var message : messages) {
                                var row = rows.get(Integer.parseInt(message.id()) / 2);
                                assertThat(row.id()).isLessThan(firstParked.getOrDefault(row.lane(), Long.MAX_VALUE));
                                assertThat(rows)
                                        .filteredOn(other -> other.lane().equals(row.lane()) && other.id() < row.id())
                                        .allMatch(earlier -> acknowledged.contains(earlier.id()));
                            }
                            return succeededFuture(messages.stream()
                                    .map(message -> {
                                        var kind = random.nextInt(5) > 0
                                                ? Kind.ACKNOWLEDGED
                                                : List.of(
                                                                Kind.REFUSED,
                                                                Kind.KEY_UNAVAILABLE,
                                                                Kind.TOPIC_UNAVAILABLE,
                                                                Kind.OUTAGE)
                                                        .get(random.nextInt(4));
                                        if (kind == Kind.ACKNOWLEDGED) {
                                            acknowledged.add(Long.valueOf(message.id()));
                                        }
                                        return new Receipt(kind, "");
                                    })
                                    .toList());
                        },
                        () -> true)
                .send(settlement.sendable());
        settlement.conclude();

        assertThat(sending.cause()).isNull();
        var parked = settlement.parked().values().stream().flatMap(List::stream).toList();
        assertThat(settlement.leaving())
                .doesNotHaveDuplicates()
                .allMatch(row -> acknowledged.contains(row.id()) != parked.contains(row));
        assertThat(settlement.leaving()).extracting(OutboxRow::id).containsAll(acknowledged);
    }

    @Test
    void aRefusedMessageIsTriedAfterOneTwoFourEightAndSixteenSecondsAndThenIsDead() {
        var waits = IntStream.rangeClosed(0, 5).mapToObj(attempts -> {
            var settlement =
                    new Settlement(List.of(row(1, "topic", "key", attempts)), Map.of(), topic -> false, SECOND);
            settlement.sendable().get(0).record(new Receipt(Kind.REFUSED, "no"));
            settlement.conclude();
            return settlement.parked().keySet().iterator().next();
        });

        assertThat(waits)
                .containsExactlyElementsOf(Stream.<Wait>concat(
                                Stream.of(1, 2, 4, 8, 16)
                                        .map(seconds -> new Wait.Retry(Duration.ofSeconds(seconds), "no")),
                                Stream.of(new Wait.Dead("no")))
                        .toList());
    }

    private static OutboxRow row(long id, String topic, String key, int attempts) {
        return new OutboxRow(
                id,
                0,
                attempts,
                new Lane(Buffer.buffer(topic), Buffer.buffer(key)),
                Buffer.buffer(Long.toString(id)),
                Buffer.buffer("Type"),
                Buffer.buffer("text/plain"),
                Instant.EPOCH,
                null,
                Buffer.buffer());
    }
}
