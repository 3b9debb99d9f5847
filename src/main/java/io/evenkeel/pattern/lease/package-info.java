/** Leases: numbered shards, spread evenly over whoever is alive, each with one owner at a time by the database's clock. */
@NullMarked
package io.evenkeel.pattern.lease;

import org.jspecify.annotations.NullMarked;
