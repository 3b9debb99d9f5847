package io.evenkeel.support;

import java.util.concurrent.Callable;

/** Keeps checked exceptions out of the tests' way. */
public final class Unchecked {
    public interface Action {
        void run() throws Exception;
    }

    private Unchecked() {}

    public static <T> T get(Callable<T> work) {
        try {
            return work.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    public static void run(Action action) {
        get(() -> {
            action.run();
            return null;
        });
    }
}
