package io.evenkeel.infra.broker.rocketmq;

import io.evenkeel.infra.async.ErrorKind;
import io.evenkeel.infra.async.Outage;
import io.evenkeel.infra.broker.BlockingClient;
import java.util.concurrent.CompletableFuture;
import org.apache.rocketmq.client.producer.SendCallback;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.SendStatus;

/** One request to the broker. It succeeds only if the message is stored as safely as the broker is set to store it. */
final class Sending implements SendCallback {
    private final CompletableFuture<SendResult> result = new CompletableFuture<>();

    static CompletableFuture<SendResult> of(BlockingClient.Action<SendCallback> send) {
        var sending = new Sending();
        try {
            send.on(sending);
        } catch (Exception e) {
            sending.onException(e);
        }
        return sending.result;
    }

    @Override
    public void onSuccess(SendResult answer) {
        if (answer.getSendStatus() == SendStatus.SEND_OK) {
            result.complete(answer);
        } else {
            onException(new Outage(ErrorKind.PARTITION_UNAVAILABLE, "RocketMQ answered " + answer.getSendStatus()));
        }
    }

    @Override
    public void onException(Throwable failure) {
        result.completeExceptionally(failure);
    }
}
