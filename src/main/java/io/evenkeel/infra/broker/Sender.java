package io.evenkeel.infra.broker;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.Outage;
import io.vertx.core.Future;
import java.util.List;

/** Sends messages, and tells for each whether the broker has it. */
public interface Sender {
    /** Gives a receipt for each message, in order. The messages themselves may arrive in any order. */
    Future<List<Receipt>> send(List<Message> messages);

    /**
     * Sends as many of the first messages as the broker's client can keep in order: whatever fails, none is stored before an earlier one of
     * its topic and key. Gives a receipt for each of those, of which only an acknowledgement tells anything. The reason for any other
     * may lie with another message.
     */
    default Future<List<Receipt>> sendInOrder(List<Message> messages) {
        return succeededFuture(List.of());
    }

    /** Sends messages that cannot be set aside, and fails with an outage unless the broker has them all. */
    default Future<Void> sendAll(List<Message> messages) {
        if (messages.isEmpty()) {
            return succeededFuture();
        }
        return send(messages).compose(receipts -> receipts.stream()
                .filter(receipt -> receipt.kind() != Receipt.Kind.ACKNOWLEDGED)
                .findFirst()
                .map(receipt -> Future.<Void>failedFuture(new Outage(receipt.error())))
                .orElse(succeededFuture()));
    }

    Future<Void> close();
}
