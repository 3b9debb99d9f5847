/** The stock service: products, and the units that orders take from them and give back. */
@NullMarked
package io.evenkeel.shop.stock;

import org.jspecify.annotations.NullMarked;
