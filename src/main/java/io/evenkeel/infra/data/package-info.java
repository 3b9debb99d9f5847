/** How values are written down: JSON, times and digests. */
@NullMarked
package io.evenkeel.infra.data;

import org.jspecify.annotations.NullMarked;
