package io.evenkeel.shop.ledger;

/** What may be done to a transfer. */
public sealed interface TransferCommand {
    String id();

    /** Posts it, or holds it: the Try. */
    record Make(String id, Transfer.Terms terms) implements TransferCommand {}

    record Act(String id, Action action) implements TransferCommand {}

    enum Action {
        CONFIRM,
        CANCEL,
        REVERSE,
        /** Expires it if its time is up. */
        EXPIRE
    }
}
