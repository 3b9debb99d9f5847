package io.evenkeel.shop.points;

import io.evenkeel.infra.db.Columns;
import io.evenkeel.infra.db.Sql;
import io.evenkeel.infra.db.Walk;
import io.evenkeel.pattern.inbox.Inbox;
import io.evenkeel.pattern.inbox.Inbox.Entry;
import io.evenkeel.shop.messages.Books;
import io.evenkeel.shop.messages.Order;
import io.evenkeel.shop.messages.OrderHead;
import io.evenkeel.shop.messages.Reckoning;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The books of points: each user has just what their orders have awarded. */
public final class PointsBooks implements Books<Award> {
    @Override
    public Inbox<Award> inbox() {
        return PointsStore.INBOX;
    }

    @Override
    public boolean isAwaitedBy(OrderHead order) {
        return false;
    }

    @Override
    public boolean concerns(OrderHead order) {
        return PointsRules.concerns(order.status());
    }

    @Override
    public Optional<Difference> compare(Order order, Award record) {
        var due = new Award(order.userId(), PointsRules.due(order));
        return due.equals(record) ? Optional.empty() : Optional.of(new Difference(describe(due), describe(record)));
    }

    @Override
    public Reckoning<Entry<Award>> reckoning() {
        var balances = new Walk<>(
                Sql.name("balances"),
                Sql.of("TRUE"),
                List.of(Sql.name("user_id")),
                Sql.of("user_id, points"),
                Sql.of("0"),
                row -> new Reckoning.Total(
                        Columns.text(row, 0), row.getBigDecimal(1).toBigInteger()));
        return new Reckoning<>(
                "user",
                "points",
                inbox().walk(),
                entry -> Map.of(entry.effect().userId(), entry.effect().points()),
                balances);
    }

    private static String describe(Award award) {
        return award.points() + " points for " + award.userId();
    }
}
