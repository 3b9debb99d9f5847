package io.evenkeel.support;

import java.nio.file.Path;

/** The programs that the tests, the drill and the benchmarks start. */
public final class Programs {
    public static final String JAR =
            Path.of("target/evenkeel.jar").toAbsolutePath().toString();

    private Programs() {}

    public static String ofTheJdk(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    /** So that Ctrl-C leaves no server behind. */
    public static void killAllAtExit() {
        Runtime.getRuntime()
                .addShutdownHook(new Thread(
                        () -> ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly)));
    }
}
