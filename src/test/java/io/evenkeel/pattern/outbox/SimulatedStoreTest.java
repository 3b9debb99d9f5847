package io.evenkeel.pattern.outbox;

import java.util.List;

/** The simulation proves something only if its store behaves as the real one does. */
class SimulatedStoreTest extends OutboxStoreContract {
    private final SimulatedTables tables = new SimulatedTables(new SimulatedTime(), Outbox.SHARDS);

    @Override
    void createStores() {
        store = new SimulatedOutboxStore(tables, SimulatedConnection.DIRECT, 2_000);
        leases = new SimulatedLeaseStore(tables, SimulatedConnection.DIRECT);
    }

    @Override
    Runnable begin(List<String> rows) {
        var commits = rows.stream()
                .map(row -> row.split("/"))
                .map(parts -> tables.insert(parts[0], parts[1], parts[2]))
                .toList();
        return () -> commits.forEach(Runnable::run);
    }

    @Override
    void truncate(String table) {
        switch (table) {
            case "outbox" -> tables.truncateOutbox();
            case "outbox_parked" -> tables.truncateParked();
            default -> tables.leases.clear();
        }
    }

    @Override
    void replayDeadLetters() {
        tables.deadLetters().forEach(tables::replay);
    }

    @Override
    void discardDeadLetters() {
        tables.deadLetters().forEach(letter -> letter.state = SimulatedTables.State.DISCARDED);
    }

    @Override
    void deleteDeadLetters() {
        tables.parked.values().removeAll(tables.deadLetters());
    }
}
