package io.evenkeel.drill.stage;

import java.util.List;

/** An outside subscription, with the broker's own client. After a failure, the next call tries again. Use it from one thread. */
public interface Feed extends AutoCloseable {
    record Arrival(String topic, String id, byte[] payload) {}

    /** Waits briefly. */
    List<Arrival> poll() throws Exception;

    /** Whether all that the broker has now has been polled. */
    boolean isDrained() throws Exception;

    @Override
    void close();
}
