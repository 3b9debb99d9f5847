package io.evenkeel.app.config;

import java.util.Optional;

/** The two bearer tokens. The admin token opens everything. */
public record Tokens(String api, String admin) {
    static Optional<Tokens> from(Sources sources) {
        var api = sources.get(Keys.API_TOKEN, Tokens::check);
        var admin = sources.get(Keys.ADMIN_TOKEN, Tokens::check);
        if (api.isEmpty() && admin.isEmpty()) {
            return Optional.empty();
        }
        if (api.isEmpty() || admin.isEmpty() || api.equals(admin)) {
            throw new BadSetting("EVENKEEL_API_TOKEN and EVENKEEL_ADMIN_TOKEN must both be set, and differ");
        }
        return Optional.of(new Tokens(api.get(), admin.get()));
    }

    public static String check(String token) {
        if (!token.matches("\\p{Graph}+")) {
            throw new IllegalArgumentException("a token may have only visible ASCII characters, and no spaces");
        }
        return token;
    }

    @Override
    public String toString() {
        return "Tokens";
    }
}
