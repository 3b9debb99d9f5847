package io.evenkeel.infra.broker.rocketmq;

import io.evenkeel.infra.broker.BlockingClient;
import io.evenkeel.infra.broker.BrokerErrors;
import io.evenkeel.infra.broker.LazyClient;
import io.vertx.core.Vertx;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.apache.rocketmq.client.ClientConfig;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.impl.MQClientAPIImpl;
import org.apache.rocketmq.client.impl.factory.MQClientInstance;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.remoting.RPCHook;
import org.apache.rocketmq.remoting.netty.TlsSystemConfig;
import org.jspecify.annotations.Nullable;

/** What all of RocketMQ's clients are told. */
public final class RocketSettings {
    static final int TIMEOUT_MILLIS = 3_000;
    private static final String ACCESS_KEY = "access.key";
    private static final String SECRET_KEY = "secret.key";
    private static final String TLS_CA = "tls.ca";
    /** The client's own 30 s would leave a broker that has come back unused, and a dead consumer's queues unread, for that long. */
    private static final int REFRESH_MILLIS = 2_000;

    private static final int HEARTBEAT_MILLIS = 1_000;
    private static final int LEAVE_MILLIS = 150;

    private final String nameServers;
    private final Map<String, String> user;

    /** {@code nameServers} has commas between. */
    public RocketSettings(String nameServers, Map<String, String> user) {
        this.nameServers = nameServers;
        this.user = Map.copyOf(user);
    }

    /** Throws, naming the property, unless all of the user's are known and fit together. */
    public static void check(Map<String, String> user) {
        var known = List.of(ACCESS_KEY, SECRET_KEY, TLS_CA);
        user.keySet().stream().filter(name -> !known.contains(name)).findFirst().ifPresent(name -> {
            throw new IllegalArgumentException(name + " is not a property for RocketMQ. There are " + known);
        });
        if (user.containsKey(ACCESS_KEY) != user.containsKey(SECRET_KEY)) {
            throw new IllegalArgumentException(ACCESS_KEY + " and " + SECRET_KEY + " go together");
        }
        if (user.containsKey(TLS_CA) && !Files.isReadable(Path.of(user.get(TLS_CA)))) {
            throw new IllegalArgumentException("cannot read the file that " + TLS_CA + " names");
        }
    }

    /** The client's only way to ask about topics and positions, short of RocketMQ's whole admin tool. */
    @SuppressWarnings("deprecation")
    static MQClientInstance instance(DefaultMQProducer producer) {
        return producer.getDefaultMQProducerImpl().getMqClientFactory();
    }

    static MQClientAPIImpl api(DefaultMQProducer producer) {
        return instance(producer).getMQClientAPIImpl();
    }

    @Nullable
    RPCHook signer() {
        return user.containsKey(ACCESS_KEY)
                ? new AclClientRPCHook(new SessionCredentials(user.get(ACCESS_KEY), user.get(SECRET_KEY)))
                : null;
    }

    <T extends ClientConfig> T configure(T client) {
        client.setNamesrvAddr(nameServers.replace(',', ';'));
        // Clients of one name would share a connection, and count as one member of their group.
        client.setInstanceName(UUID.randomUUID().toString());
        client.setPollNameServerInterval(REFRESH_MILLIS);
        client.setHeartbeatBrokerInterval(HEARTBEAT_MILLIS);
        if (user.containsKey(TLS_CA)) {
            // Left to itself the client trusts any certificate, and it has only these statics to say otherwise.
            TlsSystemConfig.tlsTestModeEnable = false;
            TlsSystemConfig.tlsClientAuthServer = true;
            TlsSystemConfig.tlsClientTrustCertPath = user.get(TLS_CA);
            client.setUseTLS(true);
        }
        return client;
    }

    <T extends DefaultMQProducer> T start(T producer) throws MQClientException {
        configure(producer).setSendMsgTimeout(TIMEOUT_MILLIS);
        // Whoever sends knows what may be repeated, and where.
        producer.setRetryTimesWhenSendAsyncFailed(0);
        // Subscribers with any client get the payload byte for byte.
        producer.setCompressMsgBodyOverHowmuch(Integer.MAX_VALUE);
        producer.start();
        return producer;
    }

    BrokerErrors errors() {
        return new BrokerErrors("RocketMQ at " + nameServers, RocketErrors::kind);
    }

    <T> BlockingClient<T> client(Vertx vertx, Callable<T> make, Consumer<T> shutDown) {
        return new BlockingClient<>(vertx, errors(), make, client -> close(() -> shutDown.accept(client)));
    }

    BlockingClient<DefaultMQProducer> producer(Vertx vertx, String group) {
        return client(vertx, () -> startProducer(group), DefaultMQProducer::shutdown);
    }

    LazyClient<DefaultMQProducer> lazyProducer(String group) {
        return new LazyClient<>(errors().broker(), () -> startProducer(group), client -> close(client::shutdown));
    }

    private DefaultMQProducer startProducer(String group) throws MQClientException {
        return start(new DefaultMQProducer(group, signer()));
    }

    /** A client leaves its group at once when it is shut down, and then takes seconds to end its threads. Only the first is waited for. */
    private static void close(Runnable shutDown) throws InterruptedException {
        var closing = new Thread(shutDown, "rocketmq-close");
        closing.setDaemon(true);
        closing.start();
        closing.join(LEAVE_MILLIS);
    }
}
