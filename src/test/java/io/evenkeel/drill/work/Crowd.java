package io.evenkeel.drill.work;

import io.evenkeel.drill.checker.History;
import io.evenkeel.drill.stage.Pace;
import io.evenkeel.infra.db.DatabaseUrl;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;

/** The shoppers and the writers, at a steady pace that leaves the machine room to start processes again. */
public final class Crowd implements AutoCloseable {
    private static final int SHOPPERS = 24;
    private static final int WRITERS = 2;
    private static final int SHOPPER_MILLIS = 100;
    private static final int WRITER_MILLIS = 25;

    private final List<CompletableFuture<Void>> threads = new ArrayList<>();
    private volatile boolean stopping;

    public void start(Caller caller, DatabaseUrl database, History history, Timings timings, Random seeds) {
        new Shopper(caller, history, timings, new Random(seeds.nextLong())).prepare();
        try (var first = new Writer(database, history, seeds)) {
            first.prepare();
        }
        for (int i = 0; i < SHOPPERS; i++) {
            var shopper = new Shopper(caller, history, timings, new Random(seeds.nextLong()));
            threads.add(Pace.beside(() -> repeat(shopper::act, SHOPPER_MILLIS)));
        }
        for (int i = 0; i < WRITERS; i++) {
            var writer = new Writer(database, history, new Random(seeds.nextLong()));
            threads.add(Pace.beside(() -> {
                try (writer) {
                    repeat(writer::act, WRITER_MILLIS);
                }
            }));
        }
    }

    /** Returns once every request that was begun has its answer. */
    public void finish() {
        close();
        threads.forEach(CompletableFuture::join);
    }

    @Override
    public void close() {
        stopping = true;
    }

    private void repeat(Runnable act, int everyMillis) {
        while (!stopping) {
            long next = System.currentTimeMillis() + ThreadLocalRandom.current().nextInt(2 * everyMillis);
            act.run();
            Pace.sleep(Math.max(0, next - System.currentTimeMillis()));
        }
    }
}
