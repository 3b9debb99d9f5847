package io.evenkeel.drill;

import io.evenkeel.drill.stage.Pace;
import io.evenkeel.drill.work.Timings;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** Strikes round after round, tells of each, and counts. With only some kinds of fault, each comes alone and is timed. */
final class Storm {
    private static final int CALM_MILLIS = 1_500;

    /** When faults come alone, a node stays away for longer than the others may take to carry on without it. */
    private static final int LONG_ABSENCE_MILLIS = 16_000;

    private final Run run;
    private final Saboteur saboteur;
    private final Timings timings;
    private final long started;
    private final AtomicInteger faults = new AtomicInteger();
    private final Queue<Long> withoutBroker = new ConcurrentLinkedQueue<>();

    Storm(Run run, Saboteur saboteur, long started) {
        this.run = run;
        this.saboteur = saboteur;
        this.timings = saboteur.timings();
        this.started = started;
    }

    void rage() {
        boolean alone = !run.only().isEmpty();
        var schedule = new Schedule(
                run.seed() + 31L * run.strategy().hashCode(), alone ? run.only() : List.of(Fault.values()), alone);
        Pace.sleep(alone ? 4 * CALM_MILLIS : CALM_MILLIS);
        while (System.nanoTime() - started < run.length().toNanos()) {
            var round = schedule.next();
            long from = System.nanoTime();
            CompletableFuture.allOf(round.stream()
                            .map(blow ->
                                    Pace.beside(() -> strike(blow, round.size() == 1, alone ? LONG_ABSENCE_MILLIS : 0)))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
            Pace.sleep(CALM_MILLIS);
            if (alone) {
                long to = System.nanoTime();
                Pace.within(Duration.ofMinutes(1), () -> timings.undecidedBetween(from, to) == 0);
                long back = from + Duration.ofMillis(LONG_ABSENCE_MILLIS).toNanos();
                tell(String.format(
                        Locale.ROOT,
                        "  the longest stall was %.1f s, and on a node's return %.1f s",
                        timings.longestStall(from, back).toMillis() / 1e3,
                        timings.longestStall(back, to).toMillis() / 1e3));
            }
        }
    }

    int faults() {
        return faults.get();
    }

    /** Empty if the broker never was down. */
    Optional<Long> acceptedWithoutBroker() {
        return withoutBroker.stream().reduce(Long::sum);
    }

    private void strike(Schedule.Blow blow, boolean nothingElse, long downMillis) {
        Pace.sleep(blow.delayMillis());

        tell(blow.fault().describe(saboteur.stage().members().get(blow.victim()).jvm()));
        long from = System.nanoTime();
        faults.addAndGet(saboteur.strike(blow, downMillis) ? 1 : 0);
        if (blow.fault().takesTheBrokerDown()) {
            // Without the edges, where the broker was not down yet or was up already.
            long edge = Duration.ofMillis(700).toNanos();
            long accepted = timings.sentAndAcceptedBetween(from + edge, System.nanoTime() - edge);
            withoutBroker.add(accepted);
            if (nothingElse) {
                saboteur.history().acceptedWithoutBroker.add(accepted);
            }
        }
    }

    private void tell(String what) {
        long now = System.nanoTime();
        run.out()
                .println(String.format(
                        Locale.ROOT,
                        "  %4d s %,8d orders %,6d waiting   %s",
                        (now - started) / 1_000_000_000,
                        timings.accepted(),
                        timings.undecidedBetween(started, now),
                        what));
    }
}
