package io.evenkeel.infra.broker;

import io.vertx.core.Future;
import java.util.List;

/** A message broker. Every method returns at once, and works again by itself after an outage. */
public interface Broker {
    /** Creates whatever is missing for the subscriptions: their topics, and what keeps messages until they are read. */
    Future<Void> declare(List<Subscription> subscriptions);

    /** A sender for the calling verticle. */
    Sender sender();

    /** A receiver for the calling verticle. Receivers of one subscription share its messages. */
    Receiver receiver(Subscription subscription);

    /** How many messages the subscription has not acknowledged yet. */
    Future<Long> lag(Subscription subscription);

    Future<Void> close();
}
