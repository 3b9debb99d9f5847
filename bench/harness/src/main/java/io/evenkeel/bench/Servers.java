package io.evenkeel.bench;

import io.evenkeel.drill.stage.BrokerMain;
import io.evenkeel.drill.stage.Jvm;
import io.evenkeel.infra.db.DatabaseUrl;
import io.evenkeel.infra.local.DatabaseProgram;
import io.evenkeel.infra.local.LocalDatabase;
import io.evenkeel.infra.local.Opened;
import io.evenkeel.infra.local.Ports;
import io.evenkeel.infra.local.PrivateFiles;
import io.evenkeel.support.Jdbc;
import io.evenkeel.support.RabbitMqServer;
import io.evenkeel.support.ServerPorts;
import io.evenkeel.support.TestServers;
import io.evenkeel.support.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** A database and a Kafka, each in a process of its own. Every commit is flushed, to the redo log and to the binary log that Debezium needs. */
final class Servers implements AutoCloseable {
    /** The same for every contender, and for the broker. */
    static final List<String> JVM = List.of("-Xms1g", "-Xmx1g", "-XX:+UseParallelGC", "-XX:+UseTransparentHugePages");

    final Path logs;
    final LocalDatabase database;
    final Jdbc sql;
    final Kafka kafka;

    private final Path home = Unchecked.get(() -> Files.createTempDirectory(TestServers.HOME, "bench"));
    private final Opened opened = new Opened();

    Servers(String flavour, Path logs) {
        this.logs = logs;
        this.database = opened.keep(Unchecked.get(() -> LocalDatabase.start(
                home.resolve("database"),
                List.of(DatabaseProgram.Flavour.valueOf(flavour.toUpperCase(Locale.ROOT))),
                List.of(
                        "--log-bin=binlog",
                        "--binlog-format=ROW",
                        "--sync-binlog=1",
                        "--server-id=1",
                        "--binlog-cache-size=4M",
                        "--loose-binlog-annotate-row-events=OFF"))));
        this.sql = opened.keep(new Jdbc(DatabaseUrl.parse(database.url())));
        this.kafka = opened.keep(new Kafka(broker("kafka").replace("kafka://", "")));
    }

    /** Starts a broker, and gives its URL. */
    String broker(String kind) {
        var data = home.resolve(kind);
        if (kind.equals("rabbitmq")) {
            var rabbit = opened.keep(new RabbitMqServer(data));
            rabbit.start();
            return "amqp://guest:guest@127.0.0.1:" + rabbit.port();
        }
        int port = ServerPorts.reserve(data, "port");

        var arguments = List.of(
                "-cp",
                Contender.classpath("harness"),
                BrokerMain.class.getName(),
                kind,
                data.toString(),
                Ports.LOOPBACK,
                Integer.toString(port));
        opened.keep(new Jvm(kind, logs, Map.of(), JVM, arguments)).start().awaitReady();
        return kind + "://127.0.0.1:" + port;
    }

    /** Leaves nothing of a contender to weigh on the next. */
    void forget(String namespace) {
        Stream.of("orders", "stock", "points", "ledger")
                .forEach(service -> sql.run("DROP DATABASE IF EXISTS " + namespace + "_" + service));
        sql.run("FLUSH BINARY LOGS").run("PURGE BINARY LOGS BEFORE NOW()");
        kafka.delete(namespace);
    }

    @Override
    public void close() {
        database.process().destroyForcibly();
        opened.close();
        Unchecked.run(() -> PrivateFiles.deleteTree(home));
    }
}
