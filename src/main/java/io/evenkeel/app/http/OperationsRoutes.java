package io.evenkeel.app.http;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.app.operations.Operations;
import io.evenkeel.app.operations.Projections;
import io.evenkeel.pattern.deadletter.DeadLetter.State;
import io.evenkeel.pattern.deadletter.DeadLetters;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;

/** {@code /health} and {@code /admin}. */
final class OperationsRoutes {
    private static final Answer UP = Answer.ok(Map.of("status", "UP"));

    private OperationsRoutes() {}

    static List<Route> of(Operations operations) {
        var deadLetters = operations.deadLetters();
        return List.of(
                Route.get("/health/live", call -> succeededFuture(UP)),
                Route.get("/health/ready", call -> operations.ready().map(UP)),
                Route.get("/admin/status", call -> operations.status().map(Answer::ok)),
                Route.post("/admin/audit", call -> {
                    call.optionalBody();
                    return operations.audit().map(Answer::ok);
                }),
                Route.post("/admin/projections/rebuild", call -> {
                    call.optionalBody();
                    return Projections.rebuild(call.vertx()).map(Answer::ok);
                }),
                Route.list("/admin/dead-letters", call -> deadLetters.list(call.page())),
                Route.get(
                        "/admin/dead-letters/:id",
                        call -> deadLetters.find(call.id("id")).map(Answer::ok)),
                Route.post("/admin/dead-letters/:id/replay", call -> mark(call, deadLetters, State.REPLAYING)),
                Route.post("/admin/dead-letters/:id/discard", call -> mark(call, deadLetters, State.DISCARDED)));
    }

    private static Future<Answer> mark(Call call, DeadLetters deadLetters, State state) {
        record Marked(String id, State state) {}
        call.optionalBody();
        return deadLetters.mark(call.id("id"), state).map(Answer.ok(new Marked(call.id("id"), state)));
    }
}
