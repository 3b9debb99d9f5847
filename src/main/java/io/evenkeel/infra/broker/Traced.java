package io.evenkeel.infra.broker;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A command, or what a message says, with the trace that it belongs to. */
public record Traced<T>(T value, Trace trace) {
    public static <T> List<T> values(List<Traced<T>> all) {
        return all.stream().map(Traced::value).toList();
    }

    /** What each of them leads to, if anything, in the same trace. */
    public static <T, R> List<Traced<R>> follow(List<Traced<T>> all, Function<T, Optional<? extends R>> step) {
        return all.stream()
                .flatMap(each -> step.apply(each.value()).stream()
                        .map(next -> each.trace().<R>on(next)))
                .toList();
    }
}
