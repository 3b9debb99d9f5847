/** Kafka as a {@link io.evenkeel.infra.broker.Broker}. */
@NullMarked
package io.evenkeel.infra.broker.kafka;

import org.jspecify.annotations.NullMarked;
