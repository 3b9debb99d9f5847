package io.evenkeel.pattern.outbox;

import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.infra.async.ErrorKind;
import io.evenkeel.infra.destination.Message;
import io.evenkeel.infra.destination.Receipt;
import io.evenkeel.infra.destination.Receipt.Status;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class OrderPerKeyTest {
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final List<Status> FAILURES =
            List.of(Status.REFUSED, Status.KEY_UNAVAILABLE, Status.TOPIC_UNAVAILABLE, Status.OUTAGE);

    @Property(tries = 1_000, seed = "3")
    void whateverTheReceiptsNoRowIsSentAheadOfItsLaneOrDeletedUnsent(@ForAll long seed) {
        var random = new Random(seed);
        var rows = LongStream.range(0, 40)
                .mapToObj(id ->
                        row(2 * id, "topic" + random.nextInt(2), "key" + random.nextInt(4), 0, random.nextInt(20) == 0))
                .toList();
        var firstParked = Map.of(rows.get(0).lane(), 2L * random.nextInt(40) - 1);
        var acknowledged = new HashSet<Long>();
        var settlement = new Settlement(rows, firstParked, topic -> false, SECOND);
        BiFunction<List<Message>, Boolean, Future<List<Receipt>>> broker = (messages, inOrder) -> {
            var ahead = new HashSet<>(acknowledged);
            var receipts = new ArrayList<Receipt>();
            for (var message : messages.subList(0, inOrder ? random.nextInt(messages.size() + 1) : messages.size())) {
                var row = rows.get(Integer.parseInt(message.id()) / 2);
                var earlier = rows.stream()
                        .filter(other -> other.lane().equals(row.lane()) && other.id() < row.id())
                        .map(OutboxRow::id)
                        .toList();
                assertThat(row.id()).isLessThan(firstParked.getOrDefault(row.lane(), Long.MAX_VALUE));
                assertThat(earlier).isSubsetOf(ahead);
                if (inOrder) {
                    ahead.add(row.id());
                }
                var kind = random.nextInt(5) > 0 ? Status.ACKNOWLEDGED : FAILURES.get(random.nextInt(FAILURES.size()));
                if (kind == Status.ACKNOWLEDGED && acknowledged.containsAll(earlier)) {
                    acknowledged.add(row.id());
                }
                receipts.add(new Receipt(kind, ErrorKind.OTHER, ""));
            }
            return succeededFuture(receipts);
        };

        var sending = new Waves(wave -> broker.apply(wave, false), rest -> broker.apply(rest, true), () -> true)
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
    void aBusyKeyTakesTwoCallsWhereTheBrokerKeepsOrder() {
        var rows = LongStream.range(0, 1_000)
                .mapToObj(id -> row(id, "topic", "key", 0, false))
                .toList();
        var settlement = new Settlement(rows, Map.of(), topic -> false, SECOND);
        var calls = new ArrayList<Integer>();
        Function<List<Message>, Future<List<Receipt>>> broker = messages -> {
            calls.add(messages.size());
            return succeededFuture(Collections.nCopies(messages.size(), Receipt.ACKNOWLEDGED));
        };

        new Waves(broker, broker, () -> true).send(settlement.sendable());
        settlement.conclude();

        assertThat(calls).containsExactly(1, 999);
        assertThat(settlement.sent()).isEqualTo(rows);
    }

    @Test
    void aRefusedMessageIsTriedAfterOneTwoFourEightAndSixteenSecondsAndThenIsDead() {
        var waits = IntStream.rangeClosed(0, 5).mapToObj(attempts -> {
            var settlement =
                    new Settlement(List.of(row(1, "topic", "key", attempts, false)), Map.of(), topic -> false, SECOND);
            settlement.sendable().get(0).record(Receipt.refused("no"));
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

    private static OutboxRow row(long id, String topic, String key, int attempts, boolean unfit) {
        return new OutboxRow(
                id,
                0,
                id,
                attempts,
                new Lane(Buffer.buffer(topic), Buffer.buffer(key)),
                Buffer.buffer(Long.toString(id)),
                Buffer.buffer("Type"),
                Buffer.buffer("text/plain"),
                Instant.EPOCH,
                unfit ? Buffer.buffer("{oops") : null,
                Buffer.buffer());
    }
}
