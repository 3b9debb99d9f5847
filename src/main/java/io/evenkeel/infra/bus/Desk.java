package io.evenkeel.infra.bus;

import static io.vertx.core.Future.failedFuture;

import io.evenkeel.infra.async.Futures;
import io.evenkeel.infra.async.Outage;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.eventbus.MessageConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The addresses that one verticle answers at. Closing it finishes the requests it has taken. */
public final class Desk {
    private static final int MAX_OPEN_REQUESTS = 20_000;

    private final Vertx vertx;
    private final List<MessageConsumer<?>> consumers = new ArrayList<>();
    private final Promise<Void> closed = Promise.promise();
    private int open;
    private boolean closing;

    public Desk(Vertx vertx) {
        this.vertx = vertx;
    }

    public <Q, A> Desk answer(Address<Q, A> address, Function<Q, Future<A>> work) {
        consumers.add(vertx.eventBus().<Q>localConsumer(address.name(), request -> {
            if (open >= MAX_OPEN_REQUESTS) {
                request.reply(
                        failedFuture(new Outage("The " + address.verticle() + " verticle has too many open requests")));
                return;
            }
            open++;
            Futures.attempt(() -> work.apply(request.body())).onComplete(answer -> {
                request.reply(answer);
                open--;
                closeIfDone();
            });
        }));
        return this;
    }

    public Future<Void> close() {
        return Futures.each(consumers, MessageConsumer::unregister).transform(ignored -> {
            closing = true;
            closeIfDone();
            return closed.future();
        });
    }

    private void closeIfDone() {
        if (closing && open == 0) {
            closed.tryComplete();
        }
    }
}
