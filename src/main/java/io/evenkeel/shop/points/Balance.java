package io.evenkeel.shop.points;

import java.math.BigInteger;

/** A user's points. */
public record Balance(String userId, BigInteger points) {}
