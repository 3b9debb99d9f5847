package io.evenkeel.shop.stock;

import io.evenkeel.infra.db.Columns;
import io.evenkeel.infra.db.Sql;
import io.evenkeel.infra.db.Walk;
import io.evenkeel.pattern.inbox.Inbox;
import io.evenkeel.shop.messages.Books;
import io.evenkeel.shop.messages.Order;
import io.evenkeel.shop.messages.OrderHead;
import java.math.BigInteger;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Stock's books: each product has deducted just what its orders hold, and has lost no unit. */
public final class StockBooks implements Books<Deduction> {
    @Override
    public Inbox<Deduction> inbox() {
        return StockStore.INBOX;
    }

    @Override
    public String subject() {
        return "product";
    }

    @Override
    public String unit() {
        return "deducted";
    }

    @Override
    public boolean concerns(OrderHead order) {
        return StockRules.concerns(order.status());
    }

    @Override
    public Optional<Difference> compare(Order order, @Nullable Deduction record) {
        var due = order.status() == Order.Status.CANCELLED ? Map.<String, Long>of() : StockRules.units(order);
        return record != null && record.units().equals(due)
                ? Optional.empty()
                : Optional.of(new Difference(describe(due), record == null ? "no record" : describe(record.units())));
    }

    @Override
    public Map<String, Long> postings(Deduction record) {
        return record.units();
    }

    @Override
    public Walk<Total> totals() {
        return new Walk<>(
                Sql.name("products"),
                Sql.of("TRUE"),
                Sql.name("sku"),
                Sql.of("sku, deducted, available, supplied"),
                Sql.of("0"),
                row -> {
                    long deducted = row.getLong(1);
                    long available = row.getLong(2);
                    long left = row.getLong(3) - deducted;
                    var flaw = available == left && available >= 0
                            ? null
                            : new Difference(Math.max(0, left) + " available", available + " available");
                    return new Total(Columns.text(row, 0), BigInteger.valueOf(deducted), Optional.ofNullable(flaw));
                });
    }

    private static String describe(Map<String, Long> units) {
        return units.isEmpty() ? "nothing deducted" : new TreeMap<>(units) + " deducted";
    }
}
