package io.evenkeel.infra.broker;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;

/** Collects the receipts of one batch from a client's own threads. */
public final class Receipts {
    private final AtomicReferenceArray<Receipt> receipts;
    private final AtomicInteger missing;
    private final CompletableFuture<List<Receipt>> all = new CompletableFuture<>();

    public Receipts(int count) {
        receipts = new AtomicReferenceArray<>(count);
        missing = new AtomicInteger(count);
        if (count == 0) {
            all.complete(List.of());
        }
    }

    /** The first receipt for an index stands. */
    public void set(int index, Receipt receipt) {
        if (receipts.compareAndSet(index, null, receipt) && missing.decrementAndGet() == 0) {
            all.complete(IntStream.range(0, receipts.length())
                    .mapToObj(receipts::get)
                    .toList());
        }
    }

    public CompletableFuture<List<Receipt>> all() {
        return all;
    }
}
