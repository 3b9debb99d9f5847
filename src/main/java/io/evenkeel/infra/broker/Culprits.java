package io.evenkeel.infra.broker;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.destination.Message;
import io.evenkeel.infra.destination.Receipt;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** For a broker that refuses a whole batch for one message's fault. */
public final class Culprits {
    private Culprits() {}

    /** Sends the messages, and those that were refused together again in halves, until each refusal is of one alone. */
    public static Future<List<Receipt>> isolate(
            List<Message> messages, Function<List<Message>, Future<List<Receipt>>> send) {
        return send.apply(messages).compose(receipts -> {
            var refused = IntStream.range(0, receipts.size())
                    .filter(i -> receipts.get(i).status() == Receipt.Status.REFUSED)
                    .boxed()
                    .toList();
            if (refused.size() <= 1) {
                return succeededFuture(receipts);
            }
            var corrected = new ArrayList<>(receipts);
            Function<List<Integer>, Future<?>> again =
                    some -> isolate(some.stream().map(messages::get).toList(), send)
                            .onSuccess(second -> IntStream.range(0, some.size())
                                    .forEach(i -> corrected.set(some.get(i), second.get(i))));
            int half = refused.size() / 2;
            return again.apply(refused.subList(0, half))
                    .compose(ignored -> again.apply(refused.subList(half, refused.size())))
                    .map(corrected);
        });
    }
}
