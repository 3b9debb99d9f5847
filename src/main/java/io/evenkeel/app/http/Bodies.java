package io.evenkeel.app.http;

import static io.vertx.core.Future.failedFuture;

import io.evenkeel.infra.async.Outage;
import io.evenkeel.infra.async.Refusal;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;

/**
 * Reads request bodies, with a bound on each and on all that one verticle holds. A body is JSON whatever its content
 * type says: Vert.x's own handler would take what curl sends by default for a form.
 */
final class Bodies {
    private static final int MAX_BYTES = 1 << 20;
    private static final int MAX_BYTES_IN_ALL = 32 << 20;

    private long held;

    /** Whether requests may be held for {@code Prefer: wait}. A backlog of those must leave room for new ones. */
    boolean haveRoom() {
        return held < MAX_BYTES_IN_ALL / 2;
    }

    /** The bytes count as held until the request has been answered. */
    Future<Buffer> read(RoutingContext context) {
        var request = context.request();
        var declared = request.getHeader(HttpHeaders.CONTENT_LENGTH);
        if (declared != null && Long.parseLong(declared) > MAX_BYTES) {
            return failedFuture(tooLarge());
        }
        var body = Buffer.buffer();
        var read = Promise.<Buffer>promise();
        context.addEndHandler(ignored -> {
            held -= body.length();
            if (!read.future().isComplete()) {
                read.fail(Refusal.invalid("The connection was closed"));
            }
        });
        request.handler(chunk -> {
            if (body.length() + chunk.length() > MAX_BYTES) {
                read.tryFail(tooLarge());
            } else if (held + chunk.length() > MAX_BYTES_IN_ALL) {
                read.tryFail(new Outage("Too many large requests are in flight"));
            } else if (!read.future().isComplete()) {
                held += chunk.length();
                body.appendBuffer(chunk);
            }
        });
        request.exceptionHandler(failure -> read.tryFail(Refusal.invalid("The body is malformed or incomplete")));
        request.endHandler(ignored -> read.tryComplete(body));
        return read.future();
    }

    private static Refusal tooLarge() {
        return new Refusal(Refusal.Kind.TOO_LARGE, "The body is larger than 1 MiB");
    }
}
