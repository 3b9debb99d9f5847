package io.evenkeel.pattern.outbox;

import static java.util.Objects.requireNonNull;

import io.evenkeel.infra.destination.Message;
import io.evenkeel.infra.destination.Receipt;
import io.evenkeel.infra.destination.Receipts;
import java.util.List;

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

    Receipt receipt(int index) {
        return requireNonNull(receipts.get(offset + index));
    }
}
