package io.evenkeel.shop.order;

import io.evenkeel.infra.db.Database;
import io.evenkeel.shop.messages.Wiring;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;

/** How changes to orders and their announcements become atomic. The rules are the same under every strategy. */
public interface Strategy {
    /** Opens a strategy for one order verticle. */
    interface Factory {
        Strategy open(Vertx vertx, Database database, Wiring wiring);
    }

    /** Decides the commands and commits the result. Each new version is announced if and only if the commit happens. */
    Future<OrderBatch> commit(List<? extends OrderCommand> commands);
}
