package io.evenkeel.app.http;

import io.vertx.core.Future;
import java.util.List;

/** {@code /admin/messages}. */
final class MessageRoutes {
    private static final int MAX_TOPIC_BYTES = 255;

    static final List<Route> ALL = List.of(Route.post("/admin/messages/discard", MessageRoutes::discard));

    private MessageRoutes() {}

    private static Future<Answer> discard(Call call) {
        var body = call.body("topic", "dryRun");
        boolean dryRun = body.flag("dryRun");
        return call.operations()
                .discardWaiting(body.text("topic", MAX_TOPIC_BYTES), dryRun)
                .map(count -> Answer.ok(new DeadLetterRoutes.Counted(count, dryRun)));
    }
}
