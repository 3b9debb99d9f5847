/** The points service: each user has the points of their orders that stand. */
@NullMarked
package io.evenkeel.shop.points;

import org.jspecify.annotations.NullMarked;
