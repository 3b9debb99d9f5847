package io.evenkeel.app.http;

import io.evenkeel.infra.async.Outcome;
import io.evenkeel.infra.data.Json;
import io.evenkeel.infra.data.Page;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import org.jspecify.annotations.Nullable;

/** A successful answer, whose body is sent as JSON. */
record Answer(int status, Object body, @Nullable String location) {
    static Answer ok(Object body) {
        return new Answer(200, body, null);
    }

    /** 201 for what was created and 200 for what was there. Throws a refusal. */
    static Answer of(Outcome<?> outcome) {
        return new Answer(outcome instanceof Outcome.Created ? 201 : 200, outcome.value(), null);
    }

    static Answer page(Page<?> page) {
        return ok(new Page<>(page.items(), page.next() == null ? null : Cursors.write(page.next())));
    }

    Answer at(String path) {
        return new Answer(status, body, path);
    }

    void send(RoutingContext context) {
        var response = context.response().setStatusCode(status).putHeader(HttpHeaders.CONTENT_TYPE, "application/json");
        if (location != null) {
            response.putHeader(HttpHeaders.LOCATION, location);
        }
        response.end(Json.write(body));
    }
}
