package io.evenkeel.infra.broker;

import java.time.Duration;

/** The time since something last happened. Any thread may use it. */
public final class Stopwatch {
    private static final Duration LONG_AGO = Duration.ofDays(365);

    private volatile long started;

    private Stopwatch(long started) {
        this.started = started;
    }

    public static Stopwatch started() {
        return new Stopwatch(System.nanoTime());
    }

    /** For something that has not happened yet. It exceeds every limit until it is restarted. */
    public static Stopwatch expired() {
        return new Stopwatch(System.nanoTime() - LONG_AGO.toNanos());
    }

    public void restart() {
        started = System.nanoTime();
    }

    public Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - started);
    }

    public boolean exceeds(Duration limit) {
        return System.nanoTime() - started > limit.toNanos();
    }
}
