package io.evenkeel.infra.broker;

import io.evenkeel.infra.destination.Message;
import io.vertx.core.Future;
import java.util.List;

/** Messages that the broker holds back until it is told, or finds out by asking, whether their transaction committed. */
public interface HalfMessages {
    enum Verdict {
        COMMIT,
        ROLL_BACK,
        UNKNOWN
    }

    /** Answers the broker's question about a transaction, which any node may have run, at any time. */
    interface CheckBack {
        Future<Verdict> check(String transaction);
    }

    /** The half messages of one transaction, all of which the broker has. */
    interface Held {
        /** Tells the broker, which does not answer. If it never hears, it checks back. */
        Future<Void> conclude(Verdict verdict);
    }

    /** Fails with an outage unless the broker has them all, and then rolls back those it has. */
    Future<Held> send(String transaction, List<Message> messages);

    /** Makes this member known to the broker, so that it gets check-backs, and succeeds if a send would. */
    Future<Void> connect();

    Future<Void> close();
}
