package io.evenkeel.infra.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DeskTest {
    private static final Address<Integer, Integer> ECHO = new Address<>("echo", "echo", Duration.ofSeconds(5));

    private final Vertx vertx = Vertx.vertx();

    @AfterEach
    void close() {
        vertx.close().await();
    }

    @Test
    void aRequestThatIsOnItsWayToADeskThatClosesIsAnswered() {
        ByReference.install(vertx);
        var context = vertx.getOrCreateContext();
        var outcome = Promise.<Integer>promise();

        context.runOnContext(ignored -> {
            var desk = new Desk(context, "echo").answer(ECHO, Future::succeededFuture);
            desk.open();
            var answer = ECHO.ask(vertx, 7);
            desk.close().compose(closed -> answer).onComplete(outcome);
        });

        assertThat(outcome.future().await()).isEqualTo(7);
        assertThatThrownBy(() -> ECHO.ask(vertx, 8).await()).hasMessageContaining("No echo verticle");
    }
}
