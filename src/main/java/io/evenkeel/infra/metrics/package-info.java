/** What a node counts and times, on Micrometer. */
@NullMarked
package io.evenkeel.infra.metrics;

import org.jspecify.annotations.NullMarked;
