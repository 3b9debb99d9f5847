package io.evenkeel.shop.ledger;

/**
 * What the ledger has done about the last attempt to pay one order.
 *
 * @param transfer the id of the attempt's transfer, which exists only if it was approved
 * @param amount what is frozen or paid now, as {@code stage} says
 */
public record Charge(int attempt, String transfer, Stage stage, long amount) {
    public enum Stage {
        DECLINED,
        FROZEN,
        PAID,
        /** The order was cancelled: the money is back, or the attempt is barred before it was tried. */
        UNDONE
    }
}
