package io.evenkeel.app.http;

import static io.vertx.core.Future.failedFuture;

import io.evenkeel.app.config.Settings;
import io.evenkeel.app.operations.Operations;
import io.evenkeel.infra.async.OrderlyVerticle;
import io.evenkeel.infra.async.Outage;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerOptions;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;

/** Serves the API. Its instances share one port. */
public final class HttpVerticle extends OrderlyVerticle {

    private static final Duration DRAIN = Duration.ofSeconds(10);
    /** A burst of new connections must not be dropped before it can be told 503. */
    private static final int ACCEPT_BACKLOG = 4_096;

    private final Settings settings;
    private final Routes routes;
    private final Operations.Sources sources;
    private final IntConsumer listening;

    /** {@code listening} is told the port. */
    public HttpVerticle(Settings settings, Routes routes, Operations.Sources sources, IntConsumer listening) {
        this.routes = routes;
        this.settings = settings;
        this.sources = sources;
        this.listening = listening;
    }

    @Override
    public Future<?> start() {
        var operations = shutdown.add(new Operations(vertx, sources), Operations::close);

        var options = new HttpServerOptions()
                .setAcceptBacklog(ACCEPT_BACKLOG)
                .setHandle100ContinueAutomatically(true)
                .setHttp2ClearTextEnabled(false);
        var server = shutdown.add(
                vertx.createHttpServer(options), open -> open.shutdown(DRAIN.toMillis(), TimeUnit.MILLISECONDS));
        var connections = new Connections(vertx);
        return server.connectionHandler(connections::accept)
                .requestHandler(new Api(
                        vertx, routes.with(operations), new Access(settings.tokens()), connections, sources.troubles()))
                .invalidRequestHandler(Api::refuseMalformed)
                // To Vert.x, -1 is a free port that all instances share.
                .listen(settings.port() == 0 ? -1 : settings.port(), settings.host())
                .recover(failure -> failedFuture(
                        new Outage("Cannot listen on " + settings.host() + ":" + settings.port(), failure)))
                .onSuccess(bound -> listening.accept(bound.actualPort()));
    }
}
