package io.evenkeel.infra.async;

import io.vertx.core.AsyncResult;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * Runs a step again and again on one context, never two at once. Each step says how long to rest after it. A step that
 * fails is reported and repeated with back-off, so nothing that runs in a loop needs retries of its own.
 */
public final class Loop {
    private static final long FIRST_RETRY_MILLIS = 20;
    private static final long LAST_RETRY_MILLIS = 1_000;
    private static final long NO_TIMER = -1;

    private final Context context;
    private final Troubles troubles;
    private final String subject;
    private final Supplier<Future<Duration>> step;
    private final Promise<Void> ended = Promise.promise();
    private long timer = NO_TIMER;
    private long retryMillis;
    private boolean woken;
    private boolean stopping;

    public Loop(Context context, Troubles troubles, String subject, Supplier<Future<Duration>> step) {
        this.context = context;
        this.troubles = troubles;
        this.subject = subject;
        this.step = step;
    }

    public Loop start() {
        context.runOnContext(ignored -> run());
        return this;
    }

    /** Cuts the current or next rest short, unless it is a back-off. Call it on the loop's context. */
    public void wake() {
        woken = true;
        if (retryMillis == 0) {
            endRest();
        }
    }

    /** Completes once the step in flight has ended. */
    public Future<Void> stop() {
        context.runOnContext(ignored -> {
            stopping = true;
            endRest();
        });
        return ended.future();
    }

    private void endRest() {
        if (timer != NO_TIMER && context.owner().cancelTimer(timer)) {
            run();
        }
    }

    private void run() {
        timer = NO_TIMER;
        woken = false;
        if (stopping) {
            troubles.forget(subject);
            ended.tryComplete();
            return;
        }
        Futures.attempt(step).onComplete(result -> context.runOnContext(ignored -> rest(restAfter(result))));
    }

    private long restAfter(AsyncResult<Duration> result) {
        if (result.failed()) {
            troubles.report(subject, result.cause());
            retryMillis = Math.min(Math.max(FIRST_RETRY_MILLIS, retryMillis * 2), LAST_RETRY_MILLIS);
            return retryMillis;
        }
        if (retryMillis > 0) {
            troubles.clear(subject);
            retryMillis = 0;
        }
        return woken ? 0 : result.result().toMillis();
    }

    private void rest(long millis) {
        if (millis == 0 || stopping) {
            run();
        } else {
            timer = context.owner().setTimer(millis, ignored -> run());
        }
    }
}
