package io.evenkeel.infra.broker;

import io.vertx.core.Future;
import java.util.List;

/** Takes a subscription's messages a batch at a time: receive, handle, acknowledge, and only then receive again. */
public interface Receiver {
    /** Waits briefly for a batch that is bounded in messages and in bytes. It may be empty. */
    Future<List<Delivery>> receive();

    /** Says that all that was received is dealt with. The broker may hear of it later, or never: then it comes again. */
    Future<Void> acknowledge();

    /** Completes once the broker has given this receiver its share of the messages. */
    Future<Void> joined();

    Future<Void> close();
}
