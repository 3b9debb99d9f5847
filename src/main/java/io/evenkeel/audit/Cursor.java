package io.evenkeel.audit;

import io.evenkeel.infra.db.Columns;
import io.evenkeel.infra.db.Session;
import io.evenkeel.infra.db.Walk;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.sqlclient.Row;
import java.util.List;

/** Steps through a {@link Walk} on the audit's thread, which it blocks while a page is read. */
final class Cursor<T> {
    private final Session session;
    private final Walk<T> walk;
    private List<Row> page;
    private int index;

    Cursor(Session session, Walk<T> walk) {
        this.session = session;
        this.walk = walk;
        this.page = await(walk.page(session, Buffer.buffer()));
    }

    /** Every future here is bounded by the database's own timeouts. */
    static <T> T await(Future<T> future) {
        try {
            return future.toCompletionStage().toCompletableFuture().join();
        } catch (java.util.concurrent.CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    boolean hasRow() {
        return index < page.size();
    }

    String key() {
        return Columns.text(page.get(index), 0);
    }

    /** Throws if the row makes no sense. */
    T value() {
        return walk.read().apply(page.get(index));
    }

    void advance() {
        if (++index == page.size()) {
            page = await(walk.page(session, page.get(index - 1).getBuffer(0)));
            index = 0;
        }
    }
}
