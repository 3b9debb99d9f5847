/**
 * RabbitMQ as a {@link io.evenkeel.infra.broker.Broker}. A topic is a fanout exchange, a key is the routing key, and each
 * group has a durable queue of its own name.
 */
@NullMarked
package io.evenkeel.infra.broker.rabbitmq;

import org.jspecify.annotations.NullMarked;
