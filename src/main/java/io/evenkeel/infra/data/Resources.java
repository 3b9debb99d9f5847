package io.evenkeel.infra.data;

import static java.util.Objects.requireNonNull;

import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.io.UncheckedIOException;

/** The files that the jar carries. */
public final class Resources {
    private Resources() {}

    /** It blocks. */
    public static Buffer read(String path) {
        try (var in = requireNonNull(Resources.class.getResourceAsStream(path), path)) {
            return Buffer.buffer(in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
