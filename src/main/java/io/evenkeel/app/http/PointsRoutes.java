package io.evenkeel.app.http;

import io.evenkeel.shop.points.PointsVerticle;
import java.util.List;

/** {@code /users}. */
final class PointsRoutes {
    static final List<Route> ALL = List.of(Route.get(
            "/users/:userId/points",
            call -> PointsVerticle.BALANCE.ask(call.vertx(), call.id("userId")).map(Answer::ok)));

    private PointsRoutes() {}
}
