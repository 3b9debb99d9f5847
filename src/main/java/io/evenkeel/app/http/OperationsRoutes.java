package io.evenkeel.app.http;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.app.config.Settings;
import io.evenkeel.app.operations.Projections;
import io.evenkeel.audit.Audit;
import io.evenkeel.infra.async.Refusal;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** {@code /health}, {@code /metrics} and {@code /admin}. */
final class OperationsRoutes {
    private static final int MAX_NAME_BYTES = 512;
    private static final Answer UP = Answer.ok(Map.of("status", "UP"));
    private static final String PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8";

    static final List<Route> ALL = List.of(
            Route.open("/health/live", call -> succeededFuture(UP)),
            Route.open("/health/ready", call -> call.operations().ready().map(UP)),
            Route.get(
                    "/metrics",
                    call -> call.operations().metrics().map(text -> Answer.file(PROMETHEUS, Buffer.buffer(text)))),
            Route.get("/admin/status", call -> call.operations().status().map(Answer::ok)),
            Route.get("/admin/activity", OperationsRoutes::activity, "since"),
            Route.put("/admin/instances/:kind", OperationsRoutes::scale));

    private record Scaled(String kind, int instances) {}

    private OperationsRoutes() {}

    /** Those that only the shop has. */
    static List<Route> ofShop(Audit audit) {
        return List.of(
                Route.get(
                        "/admin/orders/:id",
                        call -> call.operations().journey(call.id("id")).map(Answer::ok)),
                task("/admin/audit", call -> audit.run()),
                task("/admin/projections/rebuild", call -> Projections.rebuild(call.vertx())));
    }

    private static Future<Answer> activity(Call call) {
        var since = call.query("since").map(text -> Call.time("since", text)).orElse(Instant.MIN);
        return succeededFuture(Answer.ok(Map.of("items", call.operations().activity(since))));
    }

    private static Future<Answer> scale(Call call) {
        var kind = call.id("kind");
        var body = call.body("instances", "node");
        long count = body.number("instances", 0);
        if (count > Settings.MAX_INSTANCES) {
            throw Refusal.invalid("instances must be at most " + Settings.MAX_INSTANCES);
        }
        return call.operations()
                .scale(
                        kind,
                        (int) count,
                        body.has("node") ? Optional.of(body.text("node", MAX_NAME_BYTES)) : Optional.empty())
                .map(Answer.ok(new Scaled(kind, (int) count)));
    }

    private static Route task(String path, Function<Call, Future<?>> work) {
        return Route.post(path, call -> {
            call.optionalBody();
            return work.apply(call).map(Answer::ok);
        });
    }
}
