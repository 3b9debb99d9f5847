package io.evenkeel.app.http;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.app.operations.Operations;
import io.evenkeel.app.operations.Projections;
import io.evenkeel.audit.Audit;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** {@code /health} and {@code /admin}. */
final class OperationsRoutes {
    private static final Answer UP = Answer.ok(Map.of("status", "UP"));

    private OperationsRoutes() {}

    static List<Route> of(Operations operations) {
        return List.of(
                Route.get("/health/live", call -> succeededFuture(UP)),
                Route.get("/health/ready", call -> operations.ready().map(UP)),
                Route.get("/admin/status", call -> operations.status().map(Answer::ok)));
    }

    /** Those that only the shop has. */
    static List<Route> ofShop(Audit audit) {
        return List.of(
                task("/admin/audit", call -> audit.run()),
                task("/admin/projections/rebuild", call -> Projections.rebuild(call.vertx())));
    }

    private static Route task(String path, Function<Call, Future<?>> work) {
        return Route.post(path, call -> {
            call.optionalBody();
            return work.apply(call).map(Answer::ok);
        });
    }
}
