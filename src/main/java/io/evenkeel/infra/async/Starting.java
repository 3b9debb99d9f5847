package io.evenkeel.infra.async;

import io.vertx.core.Future;

/** A verticle that is deployed at once, even in an outage, and tells later when it has taken up its work. */
public interface Starting {
    Future<Void> working();
}
