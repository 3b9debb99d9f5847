package io.evenkeel.pattern.outbox;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.app.config.Service;
import io.evenkeel.infra.db.Database;
import io.evenkeel.infra.db.Sql;
import io.evenkeel.support.Jdbc;
import io.evenkeel.support.TestServers;
import io.evenkeel.support.TestShop;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranges and single ids, against the real table. */
@Tag("database")
class RowIdsTest {
    private static final Set<Integer> ALL =
            IntStream.range(0, Outbox.SHARDS).boxed().collect(toSet());

    private final Outbox outbox = new Outbox("outbox");

    @RegisterExtension
    private final TestShop shop = new TestShop(TestServers.kafka());

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void justTheseRowsAreLeftOutAndDeletedAndNoOpenTransactionIsWaitedFor(int seed) {
        var random = new Random(seed);
        var sql = shop.createDatabase(Service.ORDERS)
                .run(OutboxTables.schema(outbox).sql());
        var open = shop.sql(Service.ORDERS).run("BEGIN");
        for (int stretch = 0; stretch < 4; stretch++) {
            insert(open, 40, random);
            insert(sql, 1 + random.nextInt(900), random);
        }
        insert(open, 40, random);

        Database.briefly(TestServers.VERTX, shop.database(Service.ORDERS), database -> {
            var scanner = new Scanner(database, outbox);
            scanner.adjustTo(2_000);
            var rows = scanner.scan(ALL, Sql.of("TRUE")).await().rows();
            var sent = rows.stream().filter(row -> random.nextInt(500) > 0).toList();
            var rest = rows.stream()
                    .filter(row -> !sent.contains(row))
                    .map(OutboxRow::id)
                    .toList();
            var ids = RowIds.of(sent.subList(sent.size() / 2, sent.size()))
                    .plus(RowIds.of(sent.subList(0, sent.size() / 2)));

            assertThat(scanner.scan(ALL, ids.others(outbox)).await().rows())
                    .extracting(OutboxRow::id)
                    .isEqualTo(rest);
            assertThat(ids.deletions(outbox))
                    .anyMatch(statement -> statement.text(database.driver()).contains("BETWEEN"));
            database.runAll(ids.deletions(outbox)).await();

            open.run("COMMIT");
            assertThat(sql.number("SELECT COUNT(*) FROM outbox")).isEqualTo(5L * 40 + rest.size());
        });
    }

    private static void insert(Jdbc sql, int rows, Random random) {
        sql.run("INSERT INTO outbox (topic, message_key, type, payload) VALUES "
                + Stream.generate(() -> "('t', '" + random.nextInt() + "', 'T', '')")
                        .limit(rows)
                        .collect(joining(",")));
    }
}
