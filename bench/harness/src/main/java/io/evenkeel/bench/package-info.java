/** The harness: it starts the servers and one contender at a time, sends each the same load, checks that all arrived, and reports. */
@NullMarked
package io.evenkeel.bench;

import org.jspecify.annotations.NullMarked;
