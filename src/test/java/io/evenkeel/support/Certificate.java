package io.evenkeel.support;

import io.evenkeel.infra.local.Command;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** A self-signed certificate for {@code localhost}, and its key, as PEM files. */
public record Certificate(Path certificate, Path key, Path keyStore) {
    public static final String PASSWORD = "for-tests";

    public static Certificate make(Path directory) {
        return Unchecked.get(() -> {
            var made = new Certificate(
                    Files.createDirectories(directory).resolve("certificate.pem"),
                    directory.resolve("key.pem"),
                    directory.resolve("store.p12"));
            var keytool = Programs.ofTheJdk("keytool");
            new Command(
                            List.of(
                                    keytool,
                                    "-genkeypair",
                                    "-alias",
                                    "server",
                                    "-keyalg",
                                    "RSA",
                                    "-dname",
                                    "CN=localhost",
                                    "-ext",
                                    "san=dns:localhost",
                                    "-ext",
                                    "bc=ca:true",
                                    "-keystore",
                                    made.keyStore().toString(),
                                    "-storepass",
                                    PASSWORD),
                            Map.of(),
                            directory,
                            directory.resolve("log"))
                    .run();
            var store = KeyStore.getInstance(made.keyStore().toFile(), PASSWORD.toCharArray());
            Files.writeString(
                    made.certificate(),
                    pem("CERTIFICATE", store.getCertificate("server").getEncoded()));
            Files.writeString(
                    made.key(),
                    pem(
                            "PRIVATE KEY",
                            store.getKey("server", PASSWORD.toCharArray()).getEncoded()));
            return made;
        });
    }

    private static String pem(String label, byte[] bytes) {
        return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
                .formatted(label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes), label);
    }
}
