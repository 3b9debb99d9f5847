package io.evenkeel.infra.local;

/** A running server that ends when it is closed. */
public interface LocalServer extends AutoCloseable {
    /** The URL that a user would give for a server of their own. */
    String url();

    @Override
    void close();
}
