package io.evenkeel.infra.async;

import static io.vertx.core.Future.succeededFuture;

import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Function;
import java.util.function.Supplier;

/** Closes things in the reverse of the order they were opened in, each whatever became of the one before. */
public final class Shutdown {
    private final Deque<Supplier<Future<Void>>> steps = new ArrayDeque<>();

    public <T> T add(T opened, Function<T, Future<Void>> close) {
        steps.push(() -> close.apply(opened));
        return opened;
    }

    public Future<Void> run() {
        return steps.isEmpty()
                ? succeededFuture()
                : Futures.attempt(steps.pop()).transform(ignored -> run());
    }
}
