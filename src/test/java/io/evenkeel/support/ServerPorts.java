package io.evenkeel.support;

import io.evenkeel.infra.local.Ports;
import io.evenkeel.infra.local.PrivateFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Ports below those that the system hands out, so that no one takes a server's while it is away. */
public final class ServerPorts {
    /** RocketMQ also takes the port two below its own. */
    private static final int STEP = 3;

    /** Each of the tests' two JVMs has a range of its own. */
    private static final AtomicInteger NEXT = new AtomicInteger(12_000
            + 9_000 * (Integer.getInteger("fork", 0) % 2)
            + ThreadLocalRandom.current().nextInt(6_000));

    private ServerPorts() {}

    public static int next() {
        return IntStream.generate(() -> NEXT.addAndGet(STEP))
                .filter(each -> !Ports.isOpen(each))
                .findFirst()
                .orElseThrow();
    }

    /** The port in the file where a local server remembers it, which gets one if it has none. */
    public static int reserve(Path server, String name) {
        return Unchecked.get(() -> {
            var file = PrivateFiles.directory(server).resolve(name);
            if (!Files.exists(file)) {
                PrivateFiles.write(file, Integer.toString(next()));
            }
            return Integer.parseInt(Files.readString(file));
        });
    }
}
