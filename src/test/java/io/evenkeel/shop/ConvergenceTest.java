package io.evenkeel.shop;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.infra.db.WorkingSet;
import io.evenkeel.pattern.idempotency.Claims;
import io.evenkeel.pattern.inbox.Inbox.Entry;
import io.evenkeel.shop.messages.Order;
import io.evenkeel.shop.messages.Order.Status;
import io.evenkeel.shop.order.OrderBatch;
import io.evenkeel.shop.order.OrderCommand;
import io.evenkeel.shop.order.OrderRules;
import io.evenkeel.shop.points.Award;
import io.evenkeel.shop.points.PointsRules;
import io.evenkeel.shop.stock.Deduction;
import io.evenkeel.shop.stock.Shelves;
import io.evenkeel.shop.stock.StockRules;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The rules of all services together, with a broker that repeats and reorders as it likes. */
class ConvergenceTest {
    private static final List<String> SKUS = List.of("a", "b", "c", "unknown");
    private static final long STOCK = 12;

    @Property(tries = 2_000, seed = "1")
    void theServicesAgreeOnceEveryMessageHasArrivedAtLeastOnce(@ForAll long seed) {
        var shop = new Model(new Random(seed));

        for (int step = 0; step < 120; step++) {
            shop.anyStep();
            assertThat(shop.available.values()).allMatch(units -> units >= 0 && units <= STOCK);
        }
        shop.deliverTheRest();

        shop.assertAgreement();
    }

    @Property(tries = 300, seed = "2")
    void readingEverythingAgainInAnyOrderChangesNothing(@ForAll long seed) {
        var shop = new Model(new Random(seed));
        IntStream.range(0, 60).forEach(step -> shop.anyStep());
        shop.deliverTheRest();
        var before = shop.state();

        shop.undelivered.addAll(shop.everSent);
        shop.deliverTheRest();

        assertThat(shop.state()).isEqualTo(before);
    }

    private static final class Model {
        private final Random random;
        private final Map<String, Order> orders = new TreeMap<>();
        private final Map<String, Long> available = new HashMap<>(Map.of("a", STOCK, "b", STOCK, "c", STOCK));
        private final Map<String, BigInteger> points = new HashMap<>();
        private final WorkingSet<Entry<Deduction>> stockInbox = new WorkingSet<>(Map.of());
        private final WorkingSet<Entry<Award>> pointsInbox = new WorkingSet<>(Map.of());
        private final List<Runnable> undelivered = new ArrayList<>();
        private final List<Runnable> everSent = new ArrayList<>();

        Model(Random random) {
            this.random = random;
        }

        void anyStep() {
            switch (random.nextInt(8)) {
                case 0 -> place();
                case 1 -> any(List.copyOf(orders.keySet())).ifPresent(id -> command(new OrderCommand.Cancel(id)));
                case 2, 3 -> any(everSent).ifPresent(Runnable::run);
                default -> deliverOne();
            }
        }

        void deliverTheRest() {
            while (!undelivered.isEmpty()) {
                deliverOne();
            }
        }

        List<Object> state() {
            return List.of(Map.copyOf(orders), Map.copyOf(available), Map.copyOf(points));
        }

        void assertAgreement() {
            assertThat(orders.values()).allMatch(Order::settled);
            var standing = orders.values().stream()
                    .filter(order -> order.status() != Status.CANCELLED)
                    .toList();
            available.forEach((sku, left) -> assertThat(STOCK - left)
                    .as("deducted of %s", sku)
                    .isEqualTo(standing.stream()
                            .flatMap(order -> order.items().stream())
                            .filter(item -> item.sku().equals(sku))
                            .mapToLong(Order.Item::quantity)
                            .sum()));
            for (var user : List.of("user0", "user1")) {
                assertThat(points.getOrDefault(user, BigInteger.ZERO).longValueExact())
                        .as("points of %s", user)
                        .isEqualTo(standing.stream()
                                .filter(order -> order.userId().equals(user))
                                .mapToLong(order -> order.amount() / 100)
                                .sum());
            }
        }

        private void place() {
            var items = Stream.generate(() -> new Order.Item(
                            SKUS.get(random.nextInt(10) % SKUS.size()), 1L + random.nextInt(4), random.nextInt(500)))
                    .limit(1L + random.nextInt(3))
                    .toList();
            var id = "order" + orders.size();
            keep(OrderRules.place(OrderCommand.Place.of(id, "user" + random.nextInt(2), items), id, Instant.EPOCH));
        }

        private void command(OrderCommand.Change command) {
            new OrderBatch(new Claims(Map.of()), Map.copyOf(orders), List.of(command), Instant.EPOCH)
                    .versions()
                    .forEach(this::keep);
        }

        private void keep(Order order) {
            orders.put(order.id(), order);
            send(() -> toStock(order));
            send(() -> toPoints(order));
        }

        private void toStock(Order order) {
            if (StockRules.concerns(order.status())) {
                var shelves = new Shelves(Map.copyOf(available));
                StockRules.handle(order, stockInbox, shelves)
                        .ifPresent(reply -> send(() -> command(new OrderCommand.TakeReply(reply))));
                shelves.deductions().forEach((sku, units) -> available.merge(sku, -units, Long::sum));
            }
        }

        private void toPoints(Order order) {
            if (PointsRules.concerns(order.status())) {
                PointsRules.handle(order, pointsInbox, points);
            }
        }

        private void send(Runnable delivery) {
            undelivered.add(delivery);
            everSent.add(delivery);
        }

        private void deliverOne() {
            if (!undelivered.isEmpty()) {
                undelivered.remove(random.nextInt(undelivered.size())).run();
            }
        }

        private <T> Optional<T> any(List<T> items) {
            return items.isEmpty() ? Optional.empty() : Optional.of(items.get(random.nextInt(items.size())));
        }
    }
}
