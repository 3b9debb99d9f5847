package io.evenkeel.pattern.outbox;

import io.evenkeel.infra.async.Scheduler;
import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;

/** A clock that jumps from one event to the next, on the caller's thread. */
final class SimulatedTime {
    private record Event(long at, long number, Runnable task) {}

    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::number));
    private long now;
    private long scheduled;

    long nanos() {
        return now;
    }

    long millis() {
        return now / 1_000_000;
    }

    void afterMillis(long millis, Runnable task) {
        at(now + millis * 1_000_000, task);
    }

    void runForMillis(long millis) {
        long end = now + millis * 1_000_000;
        for (int atOnce = 0; !events.isEmpty() && events.peek().at() <= end; ) {
            var event = events.remove();
            atOnce = event.at() == now ? atOnce + 1 : 0;
            if (atOnce > 100_000) {
                throw new AssertionError("Something spins without time passing");
            }
            now = event.at();
            event.task().run();
        }
        now = end;
    }

    private void at(long time, Runnable task) {
        events.add(new Event(time, scheduled++, task));
    }

    /** The scheduler of one machine, which can be frozen or killed. */
    final class Machine implements Scheduler {
        private long frozenUntil;
        private boolean dead;

        void freezeForMillis(long millis) {
            frozenUntil = Math.max(frozenUntil, now + millis * 1_000_000);
        }

        void kill() {
            dead = true;
        }

        @Override
        public long nanoTime() {
            return now;
        }

        @Override
        public void execute(Runnable task) {
            at(now, () -> runWhenAwake(task));
        }

        @Override
        public Timer schedule(Duration delay, Runnable task) {
            var timer = new Timer() {
                private boolean over;

                @Override
                public boolean cancel() {
                    boolean wasPending = !over;
                    over = true;
                    return wasPending;
                }
            };
            at(
                    now + delay.toNanos(),
                    () -> runWhenAwake(() -> {
                        if (timer.cancel()) {
                            task.run();
                        }
                    }));
            return timer;
        }

        private void runWhenAwake(Runnable task) {
            if (now < frozenUntil) {
                at(frozenUntil, () -> runWhenAwake(task));
            } else if (!dead) {
                task.run();
            }
        }
    }
}
