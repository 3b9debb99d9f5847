package io.evenkeel.pattern.outbox;

import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.Refusal;
import io.evenkeel.infra.async.Troubles;
import io.evenkeel.infra.destination.Destination;
import io.evenkeel.infra.destination.Message;
import io.evenkeel.infra.destination.Receipt;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * Sends a batch in order per key, on any broker. A wave has the next message of every lane whose last one was acknowledged, and a lane stops at
 * its first message that is not. After the first wave, a broker whose client keeps order is offered all the rest at once.
 */
final class Waves {
    /** What a busy key has left after this long goes with the next batch, so that newer rows of other keys get their turn. */
    private static final Duration TIME_SLICE = Duration.ofMillis(100);

    /** A batch that has taken this long has waited for a broker in trouble. It ends, so that a stop does not wait for one timeout after another. */
    private static final Duration STALL = Duration.ofSeconds(2);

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
            if (receipt.status() == Receipt.Status.ACKNOWLEDGED) {
                acknowledged++;
            }
        }

        /** The unsent rows, as far as they can be messages. A wave refuses the one that cannot. */
        private List<Message> rest() {
            var messages = new ArrayList<Message>();
            try {
                unsent().forEach(row -> messages.add(row.message()));
                return messages;
            } catch (Refusal unfit) {
                return messages;
            }
        }

        private boolean goesOn() {
            return last.status() == Receipt.Status.ACKNOWLEDGED && acknowledged < rows.size();
        }
    }

    private final Function<List<Message>, Future<List<Receipt>>> send;
    private final Function<List<Message>, Future<List<Receipt>>> sendInOrder;
    private final BooleanSupplier mayGoOn;

    /** The two functions are a {@link Destination}'s. */
    Waves(
            Function<List<Message>, Future<List<Receipt>>> send,
            Function<List<Message>, Future<List<Receipt>>> sendInOrder,
            BooleanSupplier mayGoOn) {
        this.send = send;
        this.sendInOrder = sendInOrder;
        this.mayGoOn = mayGoOn;
    }

    /** Takes each lane as far as it gets. */
    Future<Void> send(List<Progress> lanes) {
        long started = System.nanoTime();
        return wave(lanes)
                .compose(left -> isWithin(STALL, started) ? surge(left) : succeededFuture(left))
                .compose(left -> isWithin(STALL, started) ? waves(left, System.nanoTime()) : succeededFuture());
    }

    private Future<Void> waves(List<Progress> lanes, long started) {
        return lanes.isEmpty() || !isWithin(TIME_SLICE, started)
                ? succeededFuture()
                : wave(lanes).compose(left -> waves(left, started));
    }

    /** Returns the lanes that go on. */
    private Future<List<Progress>> wave(List<Progress> lanes) {
        var sending = new ArrayList<Progress>();
        var messages = new ArrayList<Message>();
        for (var lane : lanes) {
            try {
                messages.add(lane.unsent().get(0).message());
                sending.add(lane);
            } catch (Refusal unfit) {
                lane.record(Receipt.refused(Troubles.describe(unfit)));
            }
        }
        if (sending.isEmpty() || !mayGoOn.getAsBoolean()) {
            return succeededFuture(List.of());
        }
        return send.apply(messages).map(receipts -> {
            for (int i = 0; i < receipts.size(); i++) {
                sending.get(i).record(receipts.get(i));
            }
            return goingOn(sending);
        });
    }

    /** All the rest at once, unless one more wave does it. Only acknowledgements count: the waves find out what stopped a lane. */
    private Future<List<Progress>> surge(List<Progress> lanes) {
        if (lanes.stream().allMatch(lane -> lane.unsent().size() == 1) || !mayGoOn.getAsBoolean()) {
            return succeededFuture(lanes);
        }
        var owners = new ArrayList<Progress>();
        var messages = new ArrayList<Message>();
        for (var lane : lanes) {
            for (var message : lane.rest()) {
                owners.add(lane);
                messages.add(message);
            }
        }
        return sendInOrder.apply(messages).otherwise(List.of()).map(receipts -> {
            Progress stopped = null;
            for (int i = 0; i < receipts.size(); i++) {
                if (receipts.get(i).status() != Receipt.Status.ACKNOWLEDGED) {
                    stopped = owners.get(i);
                } else if (!owners.get(i).equals(stopped)) {
                    owners.get(i).record(receipts.get(i));
                }
            }
            return goingOn(lanes);
        });
    }

    private static boolean isWithin(Duration limit, long started) {
        return System.nanoTime() - started < limit.toNanos();
    }

    private static List<Progress> goingOn(List<Progress> lanes) {
        return lanes.stream().filter(Progress::goesOn).toList();
    }
}
