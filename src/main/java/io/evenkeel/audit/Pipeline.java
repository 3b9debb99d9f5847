package io.evenkeel.audit;

import static java.util.Objects.requireNonNull;

import io.evenkeel.infra.async.Futures;
import io.evenkeel.infra.broker.Broker;
import io.evenkeel.infra.broker.Position;
import io.evenkeel.infra.broker.Subscription;
import io.evenkeel.infra.db.Database;
import io.evenkeel.shop.order.OrderVerticle;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;

/** The watermarks of all hops: the outbox, each follower, and the replies. */
final class Pipeline {
    /** The hop by which an order stops being {@code PENDING}. */
    static final String REPLIES = "replies";

    private final Database orders;
    private final Broker broker;
    private final Landscape landscape;
    private final Map<String, Watermark> watermarks = new HashMap<>();

    Pipeline(Database orders, Broker broker, Landscape landscape) {
        this.orders = orders;
        this.broker = broker;
        this.landscape = landscape;
    }

    /** Takes a look, and tells how far each follower and the replies have come. */
    Future<Map<String, Instant>> look() {
        var reached = new HashMap<String, Instant>();
        return OrderVerticle.OUTBOX
                .sentUpTo(orders)
                .compose(sent -> Futures.each(
                        landscape.followers(),
                        follower -> advance(follower.name(), follower.subscription(), sent, reached)))
                .compose(ignored -> {
                    var answered = landscape.followers().stream()
                            .filter(Landscape.Follower::replies)
                            .map(follower -> requireNonNull(reached.get(follower.name())))
                            .min(Comparator.naturalOrder());
                    return advance(REPLIES, landscape.topics().forOrders(), answered.orElseThrow(), reached);
                })
                .map(reached);
    }

    private Future<Position> advance(
            String hop, Subscription subscription, Instant upstream, Map<String, Instant> reached) {
        return broker.position(subscription)
                .onSuccess(position -> reached.put(
                        hop,
                        watermarks
                                .computeIfAbsent(hop, ignored -> new Watermark())
                                .advance(upstream, position)));
    }
}
