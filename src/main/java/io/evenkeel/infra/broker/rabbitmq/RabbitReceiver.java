package io.evenkeel.infra.broker.rabbitmq;

import io.evenkeel.infra.broker.BlockingClient;
import io.evenkeel.infra.broker.Delivery;
import io.evenkeel.infra.broker.Receiver;
import io.evenkeel.infra.broker.Subscription;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Reads a queue through an {@link Intake}, and starts a new one whenever that fails. */
final class RabbitReceiver implements Receiver {
    private final BlockingClient<Intake> intake;
    private final Promise<Void> joined = Promise.promise();

    RabbitReceiver(
            Vertx vertx,
            RabbitSettings settings,
            Topology topology,
            Subscription subscription,
            AtomicLong unacknowledged) {
        this.intake = new BlockingClient<>(
                vertx,
                settings.errors(),
                () -> new Intake(settings, topology, subscription.group(), unacknowledged),
                Intake::close);
    }

    @Override
    public Future<List<Delivery>> receive() {
        return intake.closeIfFailed(intake.call(Intake::take)).onSuccess(ignored -> joined.tryComplete());
    }

    @Override
    public Future<Void> acknowledge() {
        return intake.closeIfFailed(intake.run(Intake::acknowledge));
    }

    @Override
    public Future<Void> joined() {
        return joined.future();
    }

    @Override
    public Future<Void> close() {
        return intake.close();
    }
}
