package io.evenkeel.infra.async;

/** Something we depend on is away or overloaded. The work is not at fault, and may be tried again as it is. */
public final class Outage extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Outage(String message) {
        super(message, null, false, false);
    }

    public Outage(String message, Throwable cause) {
        super(message + ": " + Troubles.describe(cause), cause, false, false);
    }
}
