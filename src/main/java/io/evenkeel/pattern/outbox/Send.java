package io.evenkeel.pattern.outbox;

import static java.util.Objects.requireNonNull;

import io.evenkeel.infra.destination.Message;
import io.evenkeel.infra.destination.Receipt;
import io.evenkeel.infra.destination.Receipts;
import java.util.List;
import java.util.Optional;

/**
 * One key's part of a call to the destination.
 *
 * @param offset the index of its first message among the call's receipts
 */
record Send(List<Message> messages, Receipts receipts, int offset, long startedAt) {
    boolean isAnswered() {
        for (int i = messages.size() - 1; i >= 0; i--) {
            if (receipts.get(offset + i) == null) {
                return false;
            }
        }
        return true;
    }

    /** How many of the first messages were acknowledged. Ask only once it is answered. */
    int acknowledged() {
        int count = 0;
        while (count < messages.size() && receipt(count).isAcknowledged()) {
            count++;
        }
        return count;
    }

    /** How many of a key's next messages this send has had acknowledged. They were read again since, and may have been changed or discarded. */
    int acknowledgedOf(List<Message> next) {
        int atMost = Math.min(acknowledged(), next.size());
        int count = 0;
        while (count < atMost && next.get(count).equals(messages.get(count))) {
            count++;
        }
        return count;
    }

    /** Why a key's next message has failed, if this send was of that message alone. An outage does not count, as it may be long over. */
    Optional<Receipt> failureOf(List<Message> next) {
        return Optional.of(receipt(0))
                .filter(receipt -> !receipt.isAcknowledged() && receipt.status() != Receipt.Status.OUTAGE)
                .filter(receipt -> !next.isEmpty() && messages.equals(next.subList(0, 1)));
    }

    /** The same send without its first messages. */
    Send after(int count) {
        return new Send(messages.subList(count, messages.size()), receipts, offset + count, startedAt);
    }

    Receipt receipt(int index) {
        return requireNonNull(receipts.get(offset + index));
    }
}
