package io.evenkeel.app.cli;

import io.evenkeel.app.node.Node;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Keeps a node running until SIGTERM or Ctrl-C, and closes it then, even if it is still starting. */
final class Signals {
    private static final Duration STOP_TIMEOUT = Duration.ofMinutes(2);

    private Signals() {}

    static int runUntilStopped(Callable<Node> start, Consumer<Node> started) throws Exception {
        var main = Thread.currentThread();
        var closed = new CountDownLatch(1);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(main, closed), "shutdown"));
        try (var node = start.call()) {
            started.accept(node);
            Thread.sleep(Long.MAX_VALUE);
        } catch (InterruptedException stopped) {
            // The signal, which is how this is meant to end.
        } finally {
            closed.countDown();
        }
        return 0;
    }

    /** A stop that was asked for and went well is a success, so the exit code is 0 and not the signal's. */
    private static void stop(Thread main, CountDownLatch closed) {
        if (closed.getCount() > 0) {
            main.interrupt();
            try {
                Runtime.getRuntime().halt(closed.await(STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS) ? 0 : 1);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
