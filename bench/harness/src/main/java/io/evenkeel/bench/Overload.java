package io.evenkeel.bench;

import io.evenkeel.drill.stage.Pace;
import io.evenkeel.infra.local.Command;
import io.evenkeel.support.Programs;
import io.evenkeel.support.Unchecked;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Three times what the shop settles, at a fixed rate for a minute, from clients that hold back only once all 8,000 connections are busy. */
record Overload(Method method) {
    private static final int CONNECTIONS = 8_000;
    private static final Duration STRETCH = Duration.ofSeconds(15);
    private static final int STRETCHES = 4;
    private static final Results.Figure RATES =
            Results.Figure.rate("Overload", "requests/s").offTheChart();
    private static final Results.Figure HEAP = new Results.Figure("Live heap in overload", "MiB", false, false);
    private static final Results.Figure RECOVERY = new Results.Figure("After the overload", "s", false, false);

    void measure() {
        method.with(Method.OURS, Contender.shop(), shop -> {
            var basket = new Basket();
            Basket.stock(shop);
            var load = new Saturation(shop.port(), basket::next, () -> basket.settled(shop), OrderRates.WINDOW);
            load.run(method.warmUp());
            double capacity = load.run(Method.RUN);
            method.results().add(RATES, "settled before it", capacity);
            method.results().add(RATES, "due", 3 * capacity);

            long shed = flood(shop, basket, 3 * capacity);
            method.results()
                    .add(
                            RECOVERY,
                            "until all has settled",
                            Results.millis(() -> Pace.until(
                                            "the shop to recover",
                                            () -> basket.settled(shop) >= basket.orders() - shed))
                                    / 1e3);
        });
    }

    /** Returns how many requests got a 503. */
    private long flood(Contender shop, Basket basket, double rate) {
        long sent = 0;
        try (var http = new Http(shop.port(), CONNECTIONS, Http.Shedding.ALLOWED)) {
            long started = System.nanoTime();
            for (int stretch = 1; stretch <= STRETCHES; stretch++) {
                for (long passed = 0; passed < stretch * STRETCH.toNanos(); passed = System.nanoTime() - started) {
                    for (; http.hasRoom() && sent < rate * passed / 1e9; sent++) {
                        http.send(basket.next(sent));
                    }
                    http.receive(1);
                }
                method.results().add(HEAP, "after " + stretch * STRETCH.toSeconds() + " s", liveMebibytes(shop));
            }
            http.finish();
            double seconds = (System.nanoTime() - started) / 1e9;
            method.results().add(RATES, "sent", sent / seconds);
            method.results().add(RATES, "accepted", (sent - http.shed()) / seconds);
            method.results().add(RATES, "answered 503", http.shed() / seconds);
            return http.shed();
        }
    }

    /** The histogram collects the garbage first, and ends in a total. */
    private double liveMebibytes(Contender shop) {
        var jcmd = Programs.ofTheJdk("jcmd");
        var logs = method.servers().logs;
        var histogram = Unchecked.get(new Command(
                        List.of(jcmd, Long.toString(shop.jvm().pid()), "GC.class_histogram"),
                        Map.of(),
                        logs,
                        logs.resolve("heap.log"))::run)
                .strip();
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1)) / (double) (1 << 20);
    }
}
