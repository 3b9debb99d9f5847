/** Where messages go. A {@link io.evenkeel.infra.destination.Destination} only sends; a broker can also be consumed. */
@NullMarked
package io.evenkeel.infra.destination;

import org.jspecify.annotations.NullMarked;
