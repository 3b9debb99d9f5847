package io.evenkeel.shop.points;

/** The points that one order has given to a user, and that have not been taken back. */
public record Award(String userId, long points) {}
