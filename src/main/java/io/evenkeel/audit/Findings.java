package io.evenkeel.audit;

import io.evenkeel.shop.messages.Books;
import java.util.ArrayList;
import java.util.List;

/** Gathers an audit's findings, up to a bound. */
final class Findings {
    static final int MAX = 1_000;
    private static final int MAX_CHARS = 500;

    private final List<Report.Finding> findings = new ArrayList<>();

    void add(String service, String kind, String id, Books.Difference difference) {
        if (!isFull()) {
            findings.add(
                    new Report.Finding(service, kind, id, brief(difference.expected()), brief(difference.found())));
        }
    }

    boolean isFull() {
        return findings.size() >= MAX;
    }

    List<Report.Finding> list() {
        return findings;
    }

    private static String brief(String text) {
        return text.length() <= MAX_CHARS ? text : text.substring(0, MAX_CHARS) + "...";
    }
}
