package io.evenkeel.shop.messages;

import io.evenkeel.infra.broker.Delivery;
import io.evenkeel.infra.broker.Trace;
import io.evenkeel.infra.broker.Traced;
import io.evenkeel.infra.data.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Reads what a consumer was delivered. A message that makes no sense throws. */
public final class Deliveries {
    private Deliveries() {}

    /** The values of those messages that are {@code wanted}. */
    public static <T> List<Traced<T>> read(List<Delivery> messages, Class<T> type, Predicate<T> wanted) {
        var read = new ArrayList<Traced<T>>();
        for (var message : messages) {
            var value = Json.read(message.payload(), type);
            if (wanted.test(value)) {
                read.add(Trace.read(message.header()).on(value));
            }
        }
        return read;
    }
}
