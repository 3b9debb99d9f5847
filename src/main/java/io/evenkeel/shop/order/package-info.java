/**
 * The order service. {@link io.evenkeel.shop.order.OrderRules} say how one order changes,
 * {@link io.evenkeel.shop.order.OrderBatch} applies them to many commands, and a strategy makes the changes and their
 * announcements atomic.
 */
@NullMarked
package io.evenkeel.shop.order;

import org.jspecify.annotations.NullMarked;
