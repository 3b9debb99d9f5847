package io.evenkeel.app.http;

import static java.util.stream.Collectors.toSet;

import io.evenkeel.infra.data.Page;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One call of the API.
 *
 * @param query the names of the query parameters it takes; any other is refused, as a misspelt filter would list everything
 */
record Route(HttpMethod method, String path, Set<String> query, Function<Call, Future<Answer>> handler) {
    static Route get(String path, Function<Call, Future<Answer>> handler, String... query) {
        return new Route(HttpMethod.GET, path, Set.of(query), handler);
    }

    static Route list(String path, Function<Call, Future<? extends Page<?>>> handler, String... filters) {
        return new Route(
                HttpMethod.GET,
                path,
                Stream.concat(Stream.of("limit", "after"), Stream.of(filters)).collect(toSet()),
                call -> handler.apply(call).map(Answer::page));
    }

    static Route post(String path, Function<Call, Future<Answer>> handler) {
        return new Route(HttpMethod.POST, path, Set.of(), handler);
    }

    static Route put(String path, Function<Call, Future<Answer>> handler) {
        return new Route(HttpMethod.PUT, path, Set.of(), handler);
    }
}
