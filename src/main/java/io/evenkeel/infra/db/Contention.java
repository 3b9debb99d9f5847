package io.evenkeel.infra.db;

/** Another transaction got there first. Starting again, on what it has committed, will do. */
public final class Contention extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Contention(String message) {
        super(message, null, false, false);
    }
}
