package io.evenkeel.app.operations;

import io.evenkeel.infra.metrics.Latencies;
import io.evenkeel.infra.metrics.Meters;
import io.evenkeel.infra.metrics.Metric;
import io.evenkeel.pattern.inbox.Consumer;
import io.evenkeel.pattern.outbox.PollerVerticle;
import io.evenkeel.shop.order.OrderMeters;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What was done in some stretch of time.
 *
 * @param done how many orders or messages, by hop
 */
public record Work(Map<String, Double> done, Latencies settle, Latencies delivery) {
    public static final Metric REQUESTS = Metric.ofNode("http.requests", "Time from a request's head until its answer");

    static final Work NONE = new Work(Map.of(), Latencies.NONE, Latencies.NONE);

    /** All that this node has done since it started. */
    static Work soFar(Meters meters, List<Operations.Reader> consumers) {
        var done = new TreeMap<String, Double>();
        done.put("placed", (double) meters.count(OrderMeters.PLACED));
        done.put("settled", (double) meters.count(OrderMeters.SETTLED));
        done.put("sent", (double) meters.count(PollerVerticle.DELIVERED));
        done.put("shed", (double) meters.count(REQUESTS, "status", "503"));
        consumers.forEach(consumer ->
                done.put(consumer.name(), (double) meters.count(Consumer.HANDLED, "consumer", consumer.name())));
        return new Work(done, meters.latencies(OrderMeters.SETTLED), meters.latencies(PollerVerticle.DELIVERED));
    }

    /** What was done since {@code earlier}, with {@code done} for each second. */
    Work since(Work earlier, double seconds) {
        var rates = new TreeMap<String, Double>();
        done.forEach((hop, count) -> rates.put(hop, (count - earlier.done().getOrDefault(hop, 0.0)) / seconds));
        return new Work(rates, settle.minus(earlier.settle()), delivery.minus(earlier.delivery()));
    }

    Work plus(Work other) {
        var sums = new TreeMap<>(done);
        other.done().forEach((hop, count) -> sums.merge(hop, count, Double::sum));
        return new Work(sums, settle.plus(other.settle()), delivery.plus(other.delivery()));
    }
}
