package io.evenkeel.infra.broker;

import io.vertx.core.buffer.Buffer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A message as a consumer gets it. Anyone may have written it, so the bytes may be anything. */
public record Delivery(String topic, Buffer key, Buffer payload, Function<String, @Nullable String> header) {}
