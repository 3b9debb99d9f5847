package io.evenkeel.drill.work;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.drill.checker.History;
import io.evenkeel.drill.checker.History.Delivered;
import io.evenkeel.drill.checker.History.Order;
import io.evenkeel.drill.stage.Feed;
import io.evenkeel.drill.stage.Pace;
import io.evenkeel.drill.stage.Stage;
import io.evenkeel.drill.stage.StagedBroker;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Another team's consumer of both topics, which notes all that it gets. */
public final class Subscriber implements AutoCloseable {
    private final StagedBroker broker;
    private final History history;
    private final Timings timings;
    private volatile boolean leaving;
    private volatile boolean drainFirst;
    private CompletableFuture<Void> reading = CompletableFuture.completedFuture(null);

    public Subscriber(StagedBroker broker, History history, Timings timings) {
        this.broker = broker;
        this.history = history;
        this.timings = timings;
    }

    public void start() {
        leaving = false;
        var feed = broker.subscribe(List.of(Stage.ORDERS_TOPIC, Stage.RELAY_TOPIC));
        reading = Pace.beside(() -> {
            try (feed) {
                while (!readOnce(feed)) {
                    Pace.sleep(5);
                }
            }
        });
    }

    /** Reads all that the broker has, and leaves. */
    public void finish() {
        drainFirst = true;
        leaving = true;
        Pace.until("the subscriber to catch up", reading::isDone);
        reading.join();
    }

    @Override
    public void close() {
        drainFirst = false;
        leaving = true;
    }

    /** Returns whether it is done. */
    private boolean readOnce(Feed feed) {
        try {
            for (var arrival : feed.poll()) {
                note(arrival);
            }
            return leaving && (!drainFirst || feed.isDrained());
        } catch (Exception brokerIsAway) {
            return leaving && !drainFirst;
        }
    }

    private void note(Feed.Arrival arrival) throws IOException {
        if (arrival.topic().equals(Stage.RELAY_TOPIC)) {
            history.relayed.add(new Delivered<>(arrival.id(), Writer.parse(new String(arrival.payload(), UTF_8))));
            return;
        }
        var order = Caller.JSON.readValue(arrival.payload(), Order.class);
        history.announcements.add(new Delivered<>(arrival.id(), order));
        if (!order.status().equals("PENDING")) {
            timings.decided(order.id());
        }
    }
}
