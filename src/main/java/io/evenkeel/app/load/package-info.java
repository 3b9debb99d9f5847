/** The load generator: it sends orders, one a request, and checks that stock and points come out as it expects. */
@NullMarked
package io.evenkeel.app.load;

import org.jspecify.annotations.NullMarked;
