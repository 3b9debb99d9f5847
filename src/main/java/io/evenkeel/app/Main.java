package io.evenkeel.app;

import io.evenkeel.app.cli.Evenkeel;
import io.evenkeel.app.cli.Resolver;

/** The entry point of the jar. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        Resolver.useSystems();

        System.exit(Evenkeel.run(args));
    }
}
