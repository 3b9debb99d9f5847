package io.evenkeel.shop.points;

import io.evenkeel.infra.db.Columns;
import io.evenkeel.infra.db.Sql;
import io.evenkeel.infra.db.Walk;
import io.evenkeel.pattern.inbox.Inbox;
import io.evenkeel.shop.messages.Books;
import io.evenkeel.shop.messages.Order;
import io.evenkeel.shop.messages.OrderHead;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The books of points: each user has just what their orders have awarded. */
public final class PointsBooks implements Books<Award> {
    @Override
    public Inbox<Award> inbox() {
        return PointsStore.INBOX;
    }

    @Override
    public String subject() {
        return "user";
    }

    @Override
    public String unit() {
        return "points";
    }

    @Override
    public boolean concerns(OrderHead order) {
        return PointsRules.concerns(order.status());
    }

    @Override
    public Optional<Difference> compare(Order order, @Nullable Award record) {
        var due = new Award(order.userId(), PointsRules.due(order));
        return due.equals(record)
                ? Optional.empty()
                : Optional.of(new Difference(describe(due), record == null ? "no record" : describe(record)));
    }

    @Override
    public Map<String, Long> postings(Award record) {
        return Map.of(record.userId(), record.points());
    }

    @Override
    public Walk<Total> totals() {
        return new Walk<>(
                Sql.name("balances"),
                Sql.of("TRUE"),
                Sql.name("user_id"),
                Sql.of("user_id, points"),
                Sql.of("0"),
                row -> new Total(Columns.text(row, 0), row.getBigDecimal(1).toBigInteger(), Optional.empty()));
    }

    private static String describe(Award award) {
        return award.points() + " points for " + award.userId();
    }
}
