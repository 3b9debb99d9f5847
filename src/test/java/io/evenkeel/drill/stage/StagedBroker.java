package io.evenkeel.drill.stage;

import io.evenkeel.support.TcpProxy;
import java.nio.file.Path;
import java.util.List;

/** A broker in a process of its own, behind a proxy. */
public interface StagedBroker extends AutoCloseable {
    static StagedBroker of(String kind, Path home, Path logs) {
        return kind.equals("rabbitmq") ? new StagedRabbitMq(home) : new JvmBroker(kind, home, logs);
    }

    String url();

    TcpProxy proxy();

    /** Returns once it is up. */
    void start();

    /** kill -9. */
    void kill();

    void deleteData();

    /** Creates the topics if they are missing, and reads them from their start. */
    Feed subscribe(List<String> topics);

    @Override
    void close();
}
