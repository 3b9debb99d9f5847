package io.evenkeel.drill.stage;

import io.evenkeel.infra.local.LocalKafka;
import io.evenkeel.infra.local.LocalRocketMq;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** The jar's local Kafka or RocketMQ, alone in a process, and telling its clients to come through the proxy. */
public final class BrokerMain {
    private BrokerMain() {}

    /** Takes the kind of broker, its home, and the proxy's host and port. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        var home = Path.of(arguments[1]);
        if (arguments[0].equals("kafka")) {
            LocalKafka.start(
                    home,
                    Map.of(
                            "advertised.listeners",
                            "PLAINTEXT://" + arguments[2] + ":" + arguments[3],
                            "num.partitions",
                            "4"));
        } else {
            // Check-backs come early and often, so that they meet transactions that are still open.
            LocalRocketMq.start(
                    home,
                    Map.of(
                            "brokerIP1", arguments[2],
                            "autoCreateTopicEnable", "false",
                            "transactionTimeOut", "2000",
                            "transactionCheckInterval", "1000",
                            "transactionOpBatchInterval", "500",
                            "transactionCheckMax", "200"));
        }
        System.out.println("The broker is ready");
        Thread.sleep(Long.MAX_VALUE);
    }
}
