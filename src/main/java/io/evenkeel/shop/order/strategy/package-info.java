/** The ways to make a change and its announcement atomic. */
@NullMarked
package io.evenkeel.shop.order.strategy;

import org.jspecify.annotations.NullMarked;
