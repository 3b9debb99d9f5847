package io.evenkeel.support;

import static io.evenkeel.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import io.evenkeel.infra.broker.BlockingClient;
import io.evenkeel.infra.local.Child;
import io.evenkeel.infra.local.Command;
import io.evenkeel.infra.local.Packages;
import io.evenkeel.infra.local.Ports;
import io.evenkeel.infra.local.PrivateFiles;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** Debian's or conda-forge's RabbitMQ, unpacked as the database server is, on loopback and in a private directory. */
public final class TestRabbitMq implements TestBroker {
    private static final List<String> DEBIAN = Stream.concat(
                    Stream.of("rabbitmq-server"),
                    Stream.of(
                                    "base",
                                    "asn1",
                                    "crypto",
                                    "eldap",
                                    "inets",
                                    "mnesia",
                                    "os-mon",
                                    "parsetools",
                                    "public-key",
                                    "runtime-tools",
                                    "snmp",
                                    "ssl",
                                    "syntax-tools",
                                    "tools",
                                    "xmerl")
                            .map(name -> "erlang-" + name))
            .toList();

    private final Path home;
    private final int port = Unchecked.get(Ports::free);
    private final Path server;
    private final Map<String, String> environment = new HashMap<>();
    private final ProcessHandle portMapper;
    private ProcessHandle process;
    private Connection connection;

    TestRabbitMq(Path home) {
        this.home = Unchecked.get(() -> PrivateFiles.directory(home));
        var installed = Unchecked.get(() -> {
            var debian = Packages.debian("rabbitmq", DEBIAN);
            return debian.isPresent()
                    ? debian.get()
                    : Packages.conda("rabbitmq-conda", "rabbitmq-server")
                            .orElseThrow(() -> new IllegalStateException(
                                    "These tests need apt-get or micromamba, to unpack RabbitMQ"));
        });
        var erlang = installed.prefix().resolve("lib/erlang");
        this.server = find(installed.prefix().resolve("lib/rabbitmq"), "rabbitmq-server");
        // Debian's erl script has its path written in, so this stands in for it.
        var launcher = find(erlang, "erlexec");
        Unchecked.run(() -> Files.createSymbolicLink(home.resolve("erl"), launcher));
        int mapperPort = Unchecked.get(Ports::free);
        environment.putAll(installed.environment());
        environment.putAll(Map.of(
                "HOME",
                home.toString(),
                "ROOTDIR",
                erlang.toString(),
                "BINDIR",
                launcher.getParent().toString(),
                "EMU",
                "beam",
                "PROGNAME",
                "erl",
                "PATH",
                home + File.pathSeparator + System.getenv("PATH"),
                "ERL_EPMD_ADDRESS",
                Ports.LOOPBACK,
                "ERL_EPMD_PORT",
                Integer.toString(mapperPort)));
        Map.of(
                        "NODENAME",
                        "test@localhost",
                        "DIST_PORT",
                        Integer.toString(Unchecked.get(Ports::free)),
                        "MNESIA_BASE",
                        home + "/store",
                        "LOG_BASE",
                        home + "/log",
                        "CONFIG_FILE",
                        home + "/rabbitmq.conf",
                        "CONF_ENV_FILE",
                        home + "/none",
                        "ADVANCED_CONFIG_FILE",
                        home + "/none.config",
                        "ENABLED_PLUGINS_FILE",
                        home + "/plugins",
                        "SERVER_ADDITIONAL_ERL_ARGS",
                        "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none")
                .forEach((name, value) -> environment.put("RABBITMQ_" + name, value));
        Unchecked.run(() -> Files.writeString(
                home.resolve("rabbitmq.conf"),
                "listeners.tcp.default = 127.0.0.1:" + port + "\nmax_message_size = 1048576\n"));
        this.portMapper = Unchecked.get(() -> Child.start(
                new Command(List.of(find(erlang, "epmd").toString()), environment, home, home.resolve("epmd.log")),
                () -> Ports.isOpen(mapperPort)));
        start();
    }

    @Override
    public Map<String, String> settings() {
        return Map.of("broker", "amqp://guest:guest@127.0.0.1:" + port);
    }

    @Override
    public Subscriber subscribe(String topic) {
        var queue = Client.unique("outsider-");
        onChannel(channel -> {
            channel.queueDeclare(queue, true, false, false, null);
            channel.exchangeDeclare(topic, BuiltinExchangeType.FANOUT, true);
            channel.queueBind(queue, topic, "");
        });
        var arrived = new ConcurrentLinkedQueue<Received>();
        Unchecked.run(() -> connection
                .createChannel()
                .basicConsume(
                        queue,
                        true,
                        (tag, message) -> arrived.add(Received.of(
                                message.getEnvelope().getRoutingKey(),
                                message.getBody(),
                                message.getProperties().getHeaders(),
                                "cloudEvents_")),
                        tag -> {}));
        return new Subscriber() {
            @Override
            public List<Received> received() {
                return List.copyOf(arrived);
            }

            @Override
            public void close() {
                onChannel(channel -> channel.queueDelete(queue));
            }
        };
    }

    @Override
    public void publish(String topic, String key, byte[] payload) {
        onChannel(channel -> {
            channel.confirmSelect();
            channel.basicPublish(
                    topic,
                    key,
                    MessageProperties.PERSISTENT_BASIC
                            .builder()
                            .headers(Map.of())
                            .build(),
                    payload);
            channel.waitForConfirmsOrDie(10_000);
        });
    }

    @Override
    public int tooManyBytes() {
        return 1_100_000;
    }

    @Override
    public void away(Runnable meanwhile) {
        stop();
        try {
            meanwhile.run();
        } finally {
            start();
        }
    }

    @Override
    public void wipe() {
        away(() -> Unchecked.run(() -> PrivateFiles.deleteTree(home.resolve("store"))));
    }

    public void onChannel(BlockingClient.Action<Channel> action) {
        Unchecked.run(() -> {
            try (var channel = connection.createChannel()) {
                action.on(channel);
            }
        });
    }

    @Override
    public void close() {
        stop();
        Child.end(portMapper);
    }

    private void start() {
        process = Unchecked.get(() -> Child.start(
                new Command(List.of(server.toString()), environment, home, home.resolve("server.log")),
                () -> Ports.isOpen(port)));
        var factory = new ConnectionFactory();
        factory.setHost(Ports.LOOPBACK);
        factory.setPort(port);
        factory.setAutomaticRecoveryEnabled(false);
        connection = Unchecked.get(factory::newConnection);
    }

    /** kill -9, of the script and the server that it started: a confirmed message must survive that. */
    private void stop() {
        connection.abort(1_000);
        var all = Stream.concat(process.descendants(), Stream.of(process)).toList();
        all.forEach(ProcessHandle::destroyForcibly);
        eventually(() -> assertThat(Ports.isOpen(port)).isFalse());
    }

    private static Path find(Path root, String name) {
        return Unchecked.get(() -> {
            try (var files = Files.find(root, 4, (path, kind) -> kind.isRegularFile() && path.endsWith(name))) {
                return files.findFirst().orElseThrow();
            }
        });
    }
}
