package io.evenkeel.infra.broker;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Collects the receipts of one batch from a client's own threads. */
public final class Receipts {
    private final Receipt[] receipts;
    private final AtomicInteger missing;
    private final CompletableFuture<List<Receipt>> all = new CompletableFuture<>();

    public Receipts(int count) {
        receipts = new Receipt[count];
        missing = new AtomicInteger(count);
        if (count == 0) {
            all.complete(List.of());
        }
    }

    /** Call it once for each index. */
    public void set(int index, Receipt receipt) {
        receipts[index] = receipt;
        if (missing.decrementAndGet() == 0) {
            all.complete(List.of(receipts));
        }
    }

    public CompletableFuture<List<Receipt>> all() {
        return all;
    }
}
