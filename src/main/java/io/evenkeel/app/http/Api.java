package io.evenkeel.app.http;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import io.evenkeel.infra.async.Futures;
import io.evenkeel.infra.async.Refusal;
import io.evenkeel.infra.async.Troubles;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;

/** Turns routes into a request handler that checks access, reads the body, and answers every failure with a problem. */
final class Api implements Handler<HttpServerRequest> {
    private final Router router;
    private final Access access;
    private final Connections connections;
    private final Troubles troubles;
    private final Bodies bodies = new Bodies();

    Api(Vertx vertx, List<Route> routes, Access access, Connections connections, Troubles troubles) {
        this.connections = connections;
        this.router = Router.router(vertx);
        this.access = access;
        this.troubles = troubles;
        routes.forEach(route -> router.route(route.method(), route.path()).handler(context -> serve(context, route)));
        routes.stream()
                .collect(groupingBy(Route::path, mapping(route -> route.method().name(), joining(", "))))
                .forEach((path, allowed) -> router.route(path).handler(context -> {
                    context.response().putHeader(HttpHeaders.ALLOW, allowed);
                    Problem.of(405, "This path takes " + allowed).send(context.request());
                }));
        router.errorHandler(400, context -> Problem.of(400, "The request's URL or Host is malformed")
                .send(context.request()));
        router.errorHandler(
                404, context -> Problem.of(404, "There is no such path").send(context.request()));
        router.errorHandler(
                500, context -> Problem.of(context.failure(), troubles).send(context.request()));
    }

    @Override
    public void handle(HttpServerRequest request) {
        try {
            Call.checkEncoding(request.uri());
            router.handle(request);
        } catch (Refusal refusal) {
            Problem.of(refusal, troubles).send(request);
        }
    }

    /** For what is not even HTTP, or too long to be read. */
    static void refuseMalformed(HttpServerRequest request) {
        request.response().putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
        Problem.of(
                        400,
                        "Malformed request: "
                                + Troubles.describe(request.decoderResult().cause()))
                .send(request);
        request.connection().close();
    }

    private void serve(RoutingContext context, Route route) {
        Futures.attempt(() -> {
                    var caller = access.check(context.request(), route);
                    return bodies.read(context)
                            .compose(body ->
                                    connections.whileWorking(context.request().connection(), () -> route.handler()
                                            .apply(new Call(context, route, caller, body, bodies.haveRoom()))));
                })
                .onComplete(answer -> answer.send(context), failure -> Problem.of(failure, troubles)
                        .send(context.request()));
    }
}
