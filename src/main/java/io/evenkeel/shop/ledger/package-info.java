/**
 * The ledger: double entry in one currency, always event-sourced. {@link io.evenkeel.shop.ledger.LedgerRules} move the
 * money, with holds as the Try of TCC. {@link io.evenkeel.shop.ledger.PaymentRules} follow the orders that are paid.
 */
@NullMarked
package io.evenkeel.shop.ledger;

import org.jspecify.annotations.NullMarked;
