package io.evenkeel.infra.bus;

import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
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

    @Test
    void aDeskClosesThoughACallerHasGoneWithoutItsAnswer() throws TimeoutException {
        ByReference.install(vertx);
        var answer = Promise.<Integer>promise();
        var desk = new Desk(vertx.getOrCreateContext(), "echo").answer(ECHO, any -> answer.future());
        desk.open();
        vertx.deployVerticle(caller -> succeededFuture(ECHO.ask(vertx, 7)))
                .compose(vertx::undeploy)
                .await();

        var closed = desk.close();
        answer.complete(7);

        closed.await(30, TimeUnit.SECONDS);
        assertThat(closed.succeeded()).isTrue();
    }
}
