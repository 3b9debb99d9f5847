package io.evenkeel.pattern.outbox;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.Futures;
import io.vertx.core.Future;
import java.util.function.Supplier;

/** How a simulated store's operations reach its tables, and how their answers come back. */
interface SimulatedConnection {
    SimulatedConnection DIRECT = new SimulatedConnection() {
        @Override
        public <T> Future<T> call(Operation operation, Supplier<T> work) {
            return Futures.attempt(() -> succeededFuture(work.get()));
        }
    };

    enum Operation {
        READ,
        WRITE,
        PARK,
        LEASE,
        NEW_LEASE
    }

    <T> Future<T> call(Operation operation, Supplier<T> work);

    default Future<Void> run(Operation operation, Runnable work) {
        return call(operation, () -> {
            work.run();
            return null;
        });
    }
}
