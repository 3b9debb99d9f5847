package io.evenkeel.pattern.outbox;

import io.vertx.core.buffer.Buffer;

/** The messages of one topic and key, which must arrive in the order written. Both are bytes, as in the table. */
record Lane(Buffer topic, Buffer key) {}
