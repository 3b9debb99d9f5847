package io.evenkeel.shop.points;

import static java.util.Objects.requireNonNull;

/** The points that one order has given to a user, and that have not been taken back. */
public record Award(String userId, long points) {
    public Award {
        requireNonNull(userId, "userId is missing");
    }
}
