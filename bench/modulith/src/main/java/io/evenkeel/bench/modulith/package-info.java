/** Spring Modulith's event externalisation: a transaction for each request, whose event is sent to Kafka after the commit. */
@NullMarked
package io.evenkeel.bench.modulith;

import org.jspecify.annotations.NullMarked;
