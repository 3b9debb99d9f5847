package io.evenkeel.audit;

import static java.util.Objects.requireNonNullElse;

import io.evenkeel.infra.db.Session;
import io.evenkeel.shop.messages.Books;
import io.evenkeel.shop.messages.Books.Difference;
import java.math.BigInteger;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Checks a service's totals against its own inbox, both as of one snapshot. */
final class TotalsCheck<E> {
    private final String service;
    private final Books<E> books;
    private final Session snapshot;
    private final Findings findings;
    private final Tally tally = new Tally();

    TotalsCheck(String service, Books<E> books, Session snapshot, Findings findings) {
        this.service = service;
        this.books = books;
        this.snapshot = snapshot;
        this.findings = findings;
    }

    /** Call it for every record of the inbox that can be read. */
    void post(E record) {
        books.postings(record).forEach((key, amount) -> tally.add(key, BigInteger.valueOf(amount)));
    }

    void finish() {
        for (var totals = new Cursor<>(snapshot, books.totals()); totals.hasRow(); totals.advance()) {
            var total = totals.value();
            tally.add(total.key(), total.amount().negate());
            total.flaw().ifPresent(flaw -> findings.add(service, books.subject(), total.key(), flaw));
        }
        tally.suspects(Findings.MAX).ifPresent(this::investigate);
    }

    private void investigate(Predicate<String> suspect) {
        var expected = new TreeMap<String, BigInteger>();
        for (var inbox = new Cursor<>(snapshot, books.inbox().walk()); inbox.hasRow(); inbox.advance()) {
            Audit.readable(inbox::value, ignored -> {})
                    .ifPresent(entry -> books.postings(entry.effect()).forEach((key, amount) -> {
                        if (suspect.test(key)) {
                            expected.merge(key, BigInteger.valueOf(amount), BigInteger::add);
                        }
                    }));
        }
        for (var totals = new Cursor<>(snapshot, books.totals()); totals.hasRow(); totals.advance()) {
            if (suspect.test(totals.key())) {
                var due = requireNonNullElse(expected.remove(totals.key()), BigInteger.ZERO);
                if (!due.equals(totals.value().amount())) {
                    report(totals.key(), due, totals.value().amount() + " " + books.unit());
                }
            }
        }
        expected.values().removeIf(due -> due.signum() == 0);
        expected.forEach((key, due) -> report(key, due, "no such " + books.subject()));
    }

    private void report(String key, BigInteger due, String found) {
        findings.add(service, books.subject(), key, new Difference(due + " " + books.unit(), found));
    }
}
