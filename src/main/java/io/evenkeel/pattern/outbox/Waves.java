package io.evenkeel.pattern.outbox;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.Refusal;
import io.evenkeel.infra.async.Troubles;
import io.evenkeel.infra.broker.Message;
import io.evenkeel.infra.broker.Receipt;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * Sends a batch in order per key, on any broker. The first wave has the first message of every lane, the second wave
 * the next of those that were acknowledged, and so on. A lane stops at its first message that is not.
 */
final class Waves {
    /** What a busy key has left after this long goes with the next batch, so that newer rows of other keys get their turn. */
    private static final Duration TIME_SLICE = Duration.ofMillis(100);

    /** One lane of a batch, and how far it has come. */
    static final class Progress {
        private final List<OutboxRow> rows;
        private int acknowledged;
        private Receipt last = Receipt.ACKNOWLEDGED;

        Progress(List<OutboxRow> rows) {
            this.rows = rows;
        }

        List<OutboxRow> sent() {
            return rows.subList(0, acknowledged);
        }

        List<OutboxRow> unsent() {
            return rows.subList(acknowledged, rows.size());
        }

        /** Unless it is an acknowledgement, it is about the first unsent row. */
        Receipt last() {
            return last;
        }

        void record(Receipt receipt) {
            last = receipt;
            if (receipt.kind() == Receipt.Kind.ACKNOWLEDGED) {
                acknowledged++;
            }
        }

        private boolean goesOn() {
            return last.kind() == Receipt.Kind.ACKNOWLEDGED && acknowledged < rows.size();
        }
    }

    private final Function<List<Message>, Future<List<Receipt>>> publish;
    private final BooleanSupplier mayGoOn;

    Waves(Function<List<Message>, Future<List<Receipt>>> publish, BooleanSupplier mayGoOn) {
        this.publish = publish;
        this.mayGoOn = mayGoOn;
    }

    /** Takes each lane as far as it gets. */
    Future<Void> send(List<Progress> lanes) {
        return wave(lanes, System.nanoTime());
    }

    private Future<Void> wave(List<Progress> lanes, long started) {
        var sending = new ArrayList<Progress>();
        var messages = new ArrayList<Message>();
        for (var lane : lanes) {
            try {
                if (lane.goesOn()) {
                    messages.add(lane.unsent().get(0).message());
                    sending.add(lane);
                }
            } catch (Refusal unfit) {
                lane.record(new Receipt(Receipt.Kind.REFUSED, Troubles.describe(unfit)));
            }
        }
        if (sending.isEmpty() || !mayGoOn.getAsBoolean()) {
            return succeededFuture();
        }
        return publish.apply(messages).compose(receipts -> {
            for (int i = 0; i < receipts.size(); i++) {
                sending.get(i).record(receipts.get(i));
            }
            return System.nanoTime() - started < TIME_SLICE.toNanos() ? wave(sending, started) : succeededFuture();
        });
    }
}
