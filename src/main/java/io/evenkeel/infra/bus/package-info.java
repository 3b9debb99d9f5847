/** The event bus with types: an address knows what it takes and what it answers, and values travel as they are. */
@NullMarked
package io.evenkeel.infra.bus;

import org.jspecify.annotations.NullMarked;
