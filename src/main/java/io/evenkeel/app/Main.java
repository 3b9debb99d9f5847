package io.evenkeel.app;

import io.evenkeel.app.cli.Evenkeel;

/** The entry point of the jar. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        // Vert.x's own resolver would open a UDP socket on every interface.
        System.setProperty("vertx.disableDnsResolver", "true");
        System.exit(Evenkeel.run(args));
    }
}
