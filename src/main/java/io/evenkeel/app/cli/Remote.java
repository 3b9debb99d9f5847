package io.evenkeel.app.cli;

import io.evenkeel.app.client.NodeClient;
import io.evenkeel.app.config.Keys;
import io.evenkeel.app.config.Tokens;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of a command that talks to a running node. */
final class Remote {
    @Mixin
    private final Options options = new Options();

    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "The node (http://127.0.0.1:8080). If it has tokens, set EVENKEEL_ADMIN_TOKEN.")
    private @Nullable String url;

    @Option(
            names = "--tls-ca",
            paramLabel = "FILE",
            description = "For an https URL, the authorities to trust, in PEM (the JVM's).")
    private @Nullable String tlsCa;

    NodeClient connect(int connections) {
        var sources = options.with(Keys.URL, url).with(Keys.TLS_CA, tlsCa).sources();
        return new NodeClient(
                sources.get(Keys.URL, Remote::parse).orElse(URI.create("http://127.0.0.1:8080")),
                sources.get(Keys.ADMIN_TOKEN, Tokens::check),
                sources.file(Keys.TLS_CA),
                connections);
    }

    private static URI parse(String text) {
        if (!text.matches("https?://[^/@?#]+/?") || URI.create(text).getHost() == null) {
            throw new IllegalArgumentException("expected http://host:port");
        }
        return URI.create(text);
    }
}
