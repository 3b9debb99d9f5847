package io.evenkeel.app.operations;

import static java.util.Objects.requireNonNullElse;

import io.evenkeel.infra.bus.Address;
import io.evenkeel.pattern.eventstore.Rebuild;
import io.evenkeel.shop.ledger.LedgerVerticle;
import io.evenkeel.shop.order.OrderVerticle;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.List;

/** Rebuilds every query table, a step at a time, through the verticles that own them. */
public final class Projections {
    /** How many streams were rebuilt, and how many were left alone as their events are damaged. An audit names those. */
    public record Rebuilt(long streams, long damaged) {}

    private Projections() {}

    public static Future<Rebuilt> rebuild(Vertx vertx) {
        var done = Promise.<Rebuilt>promise();
        next(
                vertx,
                List.of(OrderVerticle.REBUILD, LedgerVerticle.REBUILD_ACCOUNTS, LedgerVerticle.REBUILD_TRANSFERS),
                "",
                new Rebuilt(0, 0),
                done);
        return done.future();
    }

    /** It completes a promise, as a chain of futures would grow with the number of streams. */
    private static void next(
            Vertx vertx, List<Address<String, Rebuild.Step>> tables, String after, Rebuilt so, Promise<Rebuilt> done) {
        if (tables.isEmpty()) {
            done.complete(so);
            return;
        }
        tables.get(0)
                .ask(vertx, after)
                .onComplete(
                        step -> next(
                                vertx,
                                step.next() == null ? tables.subList(1, tables.size()) : tables,
                                requireNonNullElse(step.next(), ""),
                                new Rebuilt(so.streams() + step.rebuilt(), so.damaged() + step.damaged()),
                                done),
                        done::fail);
    }
}
