package io.evenkeel.shop.order;

import com.github.f4b6a3.ulid.UlidFactory;
import io.evenkeel.infra.async.Outcome;
import io.evenkeel.infra.async.Refusal;
import io.evenkeel.infra.broker.Message;
import io.evenkeel.infra.db.WorkingSet;
import io.evenkeel.pattern.idempotency.Claims;
import io.evenkeel.shop.messages.Order;
import io.evenkeel.shop.messages.Topics;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Many commands, decided in turn on what was loaded for them. It does no I/O. */
public final class OrderBatch {
    /** Ids that grow with time keep inserts at the end of every index, and make "newest first" the primary key's order. */
    private static final UlidFactory IDS = UlidFactory.newMonotonicInstance();

    private final Claims claims;
    private final WorkingSet<Order> orders;
    private final List<Order> versions = new ArrayList<>();
    private final List<Order> repeated = new ArrayList<>();
    private final List<Outcome<Order>> outcomes = new ArrayList<>();

    public OrderBatch(Claims claims, Map<String, Order> loaded, List<? extends OrderCommand> commands, Instant now) {
        this.claims = claims;
        this.orders = new WorkingSet<>(loaded);
        for (var command : commands) {
            outcomes.add(
                    command instanceof OrderCommand.Place place
                            ? place(place, now)
                            : change((OrderCommand.Change) command, now));
        }
    }

    /** One for each command. */
    public List<Outcome<Order>> outcomes() {
        return outcomes;
    }

    /** Every version that the batch made, in order. */
    public List<Order> versions() {
        return versions;
    }

    public List<Message> announcements(Topics topics) {
        return Stream.concat(versions.stream(), repeated.stream())
                .map(topics::announcement)
                .toList();
    }

    Claims claims() {
        return claims;
    }

    WorkingSet<Order> orders() {
        return orders;
    }

    private Outcome<Order> place(OrderCommand.Place place, Instant now) {
        var repeat = claims.repeat(place.key(), orders);
        if (repeat != null) {
            return repeat;
        }
        var order = OrderRules.place(place, IDS.create().toString(), now);
        claims.claim(place.key(), order.id());
        keep(order);
        return new Outcome.Created<>(order);
    }

    private Outcome<Order> change(OrderCommand.Change command, Instant now) {
        var order = orders.get(command.orderId());
        if (order == null) {
            return new Outcome.Refused<>(Refusal.notFound("order", command.orderId()));
        }
        if (command instanceof OrderCommand.Announce) {
            repeated.add(order);
        }
        var outcome = OrderRules.decide(order, command, now);
        if (outcome instanceof Outcome.Done<Order> done && done.value().version() > order.version()) {
            keep(done.value());
        }
        return outcome;
    }

    private void keep(Order order) {
        orders.put(order.id(), order);
        versions.add(order);
    }
}
