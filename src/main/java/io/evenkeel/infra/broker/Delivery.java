package io.evenkeel.infra.broker;

import io.vertx.core.buffer.Buffer;

/** A message as a consumer gets it. Anyone may have written it, so the bytes may be anything. */
public record Delivery(String topic, Buffer key, Buffer payload, Trace trace) {}
