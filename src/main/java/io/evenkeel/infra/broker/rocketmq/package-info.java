/** RocketMQ as a {@link io.evenkeel.infra.broker.Broker}, with its half messages. */
@NullMarked
package io.evenkeel.infra.broker.rocketmq;

import org.jspecify.annotations.NullMarked;
