package io.evenkeel.shop.order;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import io.evenkeel.infra.data.Json;
import io.evenkeel.infra.data.Times;
import io.evenkeel.infra.db.Columns;
import io.evenkeel.infra.db.Contention;
import io.evenkeel.infra.db.Session;
import io.evenkeel.infra.db.Sql;
import io.evenkeel.infra.db.Transaction;
import io.evenkeel.pattern.idempotency.Claims;
import io.evenkeel.pattern.idempotency.IdempotencyKey;
import io.evenkeel.shop.messages.Order;
import io.evenkeel.shop.messages.Order.Item;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Loads and saves a batch of orders. */
public final class OrderStore {
    /** The most that the items of one batch may take. */
    private static final int LOAD_BYTES = 4 << 20;

    private OrderStore() {}

    /** Locks what the commands may change, and decides them. A repeated request only shows its order, and so waits for no lock. */
    public static Future<OrderBatch> lockAndDecide(Transaction transaction, List<? extends OrderCommand> commands) {
        return decide(
                transaction,
                commands,
                Sql.of(commands.stream().anyMatch(OrderCommand.Change.class::isInstance) ? "FOR UPDATE" : ""));
    }

    /** Decides without locks, for {@link #saveIfUnchanged}. */
    public static Future<OrderBatch> decide(Session session, List<? extends OrderCommand> commands) {
        return decide(session, commands, Sql.of(""));
    }

    /** Fails with {@link Contention} if an order is no longer at the version that the batch was decided on. */
    public static Future<Void> saveIfUnchanged(Transaction transaction, OrderBatch batch) {
        var ids = batch.orders().updated().stream().map(Map.Entry::getKey).toList();
        return transaction
                .byKey(
                        ids,
                        wanted -> Sql.of(
                                "SELECT id, version FROM orders FORCE INDEX (PRIMARY) WHERE id IN (?) FOR UPDATE",
                                wanted),
                        row -> row.getLong(1))
                .compose(versions -> {
                    if (!ids.stream()
                            .allMatch(id -> Objects.equals(
                                    versions.get(id),
                                    requireNonNull(batch.orders().before(id)).version()))) {
                        return failedFuture(new Contention("An order has changed since it was read"));
                    }
                    save(transaction, batch);
                    return succeededFuture();
                });
    }

    private static Future<OrderBatch> decide(Session session, List<? extends OrderCommand> commands, Sql lock) {

        var keys = new ArrayList<IdempotencyKey>();
        var ids = new HashSet<String>();
        for (var command : commands) {
            if (command instanceof OrderCommand.Place place) {
                keys.add(place.key());
            } else if (command instanceof OrderCommand.Change change) {
                ids.add(change.orderId());
            }
        }
        return Claims.load(session, keys).compose(claims -> {
            ids.addAll(claims.resources());
            return load(session, ids, lock).map(orders -> new OrderBatch(claims, orders, commands, Times.now()));
        });
    }

    public static void save(Transaction transaction, OrderBatch batch) {
        batch.claims().save(transaction);
        watch(transaction, batch.versions());
        transaction.write(
                batch.orders().added(),
                added -> Sql.of(
                        "INSERT INTO orders (id, user_id, items, amount, status, payment, reason, version, created_at, updated_at) VALUES ?",
                        Sql.rows(added, row -> row(row.getValue()))));
        // The orders of a batch nearly all end in the same state, so this is one statement or two.
        batch.orders().updated().stream()
                .collect(groupingBy(row -> State.of(row.getValue()), mapping(Map.Entry::getKey, toList())))
                .forEach((state, ids) -> transaction.write(Sql.of(
                        "UPDATE orders FORCE INDEX (PRIMARY) SET status = ?, payment = ?, reason = ?, version = ?, updated_at = ? WHERE id IN (?)",
                        state.status(),
                        state.payment(),
                        state.reason(),
                        state.version(),
                        state.updatedAt(),
                        ids)));
    }

    /** The columns that {@link #read} takes, with {@code items} standing for the items. */
    static Sql columns(Sql items) {
        return Sql.of("id, user_id, ?, amount, status, payment, reason, version, created_at, updated_at", items);
    }

    static Order read(Row row) {
        return new Order(
                Columns.text(row, 0),
                Columns.text(row, 1),
                List.of(Json.read(row.getBuffer(2), Item[].class)),
                row.getLong(3),
                Columns.constant(row, 4, Order.Status.class),
                Columns.constant(row, 5, Order.Payment.class),
                row.getValue(6) == null ? null : Columns.constant(row, 6, Order.Reason.class),
                row.getLong(7),
                Columns.time(row, 8),
                Columns.time(row, 9));
    }

    /** A small command may be for a large order. If one takes more than its share, the batch fails and is tried in halves. */
    private static Future<Map<String, Order>> load(Session session, Set<String> ids, Sql lock) {
        return session.byKey(
                ids,
                wanted -> Sql.of(
                        "SELECT ? FROM orders FORCE INDEX (PRIMARY) WHERE id IN (?) ?",
                        columns(Sql.of("IF(LENGTH(items) <= ?, items, NULL)", LOAD_BYTES / ids.size())),
                        wanted,
                        lock),
                row -> {
                    if (row.getValue(2) == null) {
                        throw new IllegalStateException("The orders are too large for one batch");
                    }
                    return read(row);
                });
    }

    private static void watch(Transaction transaction, List<Order> versions) {
        versions.stream()
                .map(Order::updatedAt)
                .min(Comparator.naturalOrder())
                .ifPresent(changedAt -> WatchList.add(
                        transaction,
                        List.of(new WatchList.Watch(
                                versions.stream().collect(toMap(Order::id, Order::version, Math::max)),
                                WatchList.ANYONE,
                                0,
                                changedAt,
                                changedAt))));
    }

    private static Sql row(Order order) {
        return Sql.row(
                order.id(),
                order.userId(),
                Json.write(order.items()),
                order.amount(),
                order.status(),
                order.payment(),
                order.reason(),
                order.version(),
                order.createdAt(),
                order.updatedAt());
    }

    /** The columns that a change may touch. */
    private record State(
            Order.Status status,
            Order.Payment payment,
            Order.@Nullable Reason reason,
            long version,
            Instant updatedAt) {
        static State of(Order order) {
            return new State(order.status(), order.payment(), order.reason(), order.version(), order.updatedAt());
        }
    }
}
