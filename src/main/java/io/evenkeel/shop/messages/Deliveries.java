package io.evenkeel.shop.messages;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.evenkeel.infra.broker.Delivery;
import io.evenkeel.infra.broker.Trace;
import io.evenkeel.infra.broker.Traced;
import io.evenkeel.infra.data.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads what a consumer was delivered. A message that makes no sense throws. */
public final class Deliveries {
    /** No user's text can hold it, as quotes are escaped there. */
    private static final String STATUS_FIELD = ",\"status\":\"";

    private Deliveries() {}

    /** The orders whose status is {@code wanted}. Half of all are not, and those that we wrote are known for that without being parsed. */
    public static List<Traced<Order>> orders(List<Delivery> messages, Predicate<Order.Status> wanted) {
        var unwanted = Stream.of(Order.Status.values())
                .filter(wanted.negate())
                .map(status -> status + "\",\"payment\":")
                .toList();
        var candidates = messages.stream()
                .filter(message -> {
                    var text = message.payload().toString(ISO_8859_1);
                    int field = text.indexOf(STATUS_FIELD);
                    return field < 0
                            || unwanted.stream()
                                    .noneMatch(status -> text.startsWith(status, field + STATUS_FIELD.length()));
                })
                .toList();
        return read(candidates, Order.class, order -> wanted.test(order.status()));
    }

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
