package io.evenkeel.app.config;

import io.evenkeel.pattern.outbox.PollerVerticle;
import io.evenkeel.pattern.outbox.PublisherVerticle;
import io.evenkeel.shop.ledger.LedgerVerticle;
import io.evenkeel.shop.order.OrderVerticle;
import io.evenkeel.shop.points.PointsVerticle;
import io.evenkeel.shop.stock.StockVerticle;
import java.util.function.ToIntFunction;

/** The kinds of verticle, in the order they start in. They stop in reverse, so that each can finish what the next has sent it. */
public enum Kind {
    BROKER_PUBLISHER(PublisherVerticle.KIND),
    OUTBOX_POLLER(PollerVerticle.KIND),
    LEDGER(LedgerVerticle.KIND),
    POINTS_CONSUMER(PointsVerticle.KIND),
    STOCK_CONSUMER(StockVerticle.KIND),
    ORDER(OrderVerticle.KIND),
    HTTP("http");

    private final String label;

    Kind(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }

    /** Whether so many of each would leave a poller with no one to send for it. */
    public static boolean lackPublisher(ToIntFunction<Kind> instances) {
        return instances.applyAsInt(OUTBOX_POLLER) > 0 && instances.applyAsInt(BROKER_PUBLISHER) == 0;
    }
}
