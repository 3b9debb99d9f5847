package io.evenkeel.bench.peers;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;

/** Runs one peer until it is killed. It takes the peer's name, and reads the variables that Evenkeel reads. */
public final class Peer {
    /** Answers one call with 201 and a body. */
    interface Api {
        Future<String> answer(HttpServerRequest request, Buffer body);
    }

    private Peer() {}

    public static void main(String[] arguments) throws Exception {
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "error");
        System.setProperty("vertx.disableDnsResolver", "true");
        var place = new Place(Vertx.vertx());
        Api api =
                switch (arguments[0]) {
                    case "debezium" -> withDebezium(place, false);
                    case "debezium-settling" -> withDebezium(place, true);
                    case "debezium-relay" -> new Debezium(place, false)::pause;
                    case "debezium-relay-deleting" -> new Debezium(place, true)::pause;
                    case "classic" -> new OrderService(place, new ClassicJob(place)::tableOf)::place;
                    case "xa" -> new Xa(place)::answer;
                    case "axon" -> new Axon(place, true)::answer;
                    case "axon-bare" -> new Axon(place, false)::answer;
                    default -> throw new IllegalArgumentException("No such peer: " + arguments[0]);
                };
        place.vertx()
                .deployVerticle(context -> place.vertx()
                        .createHttpServer()
                        .requestHandler(request -> request.body()
                                .compose(body -> api.answer(request, body))
                                .onComplete(
                                        answer -> request.response()
                                                .setStatusCode(201)
                                                .putHeader("content-type", "application/json")
                                                .end(answer),
                                        failure -> request.response()
                                                .setStatusCode(500)
                                                .end(failure.toString())))
                        .listen(Integer.parseInt(Place.setting("PORT")), "127.0.0.1"))
                .await();
        System.out.println("The peer is ready");
    }

    private static Api withDebezium(Place place, boolean settling) throws InterruptedException {
        var unused = new Debezium(place, false);
        var orders = new OrderService(place, id -> "outbox");
        if (!settling) {
            return orders::place;
        }
        var services = new Services(place);
        new Consumers(place, orders, services).start();
        return (request, body) -> request.method().equals(HttpMethod.PUT)
                ? services.addProduct(request, body)
                : orders.place(request, body);
    }
}
