package io.evenkeel.shop.order;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.evenkeel.infra.data.Json;
import io.evenkeel.infra.data.Times;
import io.evenkeel.infra.db.Columns;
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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Loads and saves a batch of orders. */
public final class OrderStore {
    /** The most that the items of one batch may take. */
    private static final int LOAD_BYTES = 4 << 20;

    private OrderStore() {}

    /** Locks what the commands need, and decides them. */
    public static Future<OrderBatch> decide(Transaction transaction, List<? extends OrderCommand> commands) {
        var keys = new ArrayList<IdempotencyKey>();
        var ids = new HashSet<String>();
        for (var command : commands) {
            if (command instanceof OrderCommand.Place place) {
                keys.add(place.key());
            } else if (command instanceof OrderCommand.Change change) {
                ids.add(change.orderId());
            }
        }
        return Claims.load(transaction, keys).compose(claims -> {
            // A repeat only shows its order, and must not wait for whoever has locked it.
            var lock = Sql.of(ids.isEmpty() ? "" : "FOR UPDATE");
            ids.addAll(claims.resources());
            return load(transaction, ids, lock).map(orders -> new OrderBatch(claims, orders, commands, Times.now()));
        });
    }

    public static void save(Transaction transaction, OrderBatch batch) {
        batch.claims().save(transaction);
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
    private static Future<Map<String, Order>> load(Transaction transaction, Set<String> ids, Sql lock) {
        return transaction.byKey(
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
