package io.evenkeel.app.cli;

import io.evenkeel.app.config.BadSetting;
import io.evenkeel.app.config.Keys;
import io.evenkeel.app.config.RelaySettings;
import io.evenkeel.app.config.Service;
import io.evenkeel.app.operations.NodeTable;
import io.evenkeel.infra.db.Schema;
import io.evenkeel.pattern.outbox.OutboxTables;
import java.util.LinkedHashMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code schema}. */
@CommandLine.Command(
        name = "schema",
        description = "Prints the SQL of some tables, for those who run their own migrations.")
final class SchemaCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "NAME",
            description = "relay; inbox, for your own consumers; or orders, stock, points or ledger.")
    private String name = "";

    @Option(names = "--table", paramLabel = "NAME", description = "The relay's table (outbox).")
    private @Nullable String table;

    @Mixin
    private final Options options = new Options();

    @Override
    public Integer call() {
        var schemas = new LinkedHashMap<String, Schema>();
        schemas.put(
                "relay",
                OutboxTables.schema(RelaySettings.outbox(
                                options.with(Keys.TABLE, table).sources()))
                        .with(NodeTable.SCRIPT));
        schemas.put("inbox", new Schema("consumer/inbox.sql"));
        Stream.of(Service.values()).forEach(service -> schemas.put(service.label(), service.schema()));
        schemas.put(Service.ORDERS.label(), Service.ORDERS.schema().with(NodeTable.SCRIPT));
        var schema = schemas.get(name);
        if (schema == null || (table != null && !name.equals("relay"))) {
            throw new BadSetting(
                    schema == null
                            ? "schema: expected one of " + String.join(", ", schemas.keySet()) + ", not '" + name + "'"
                            : "--table is only for schema relay");
        }
        System.out.print(schema.sql());
        return 0;
    }
}
