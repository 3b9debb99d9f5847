package io.evenkeel.app.load;

import com.fasterxml.jackson.databind.JsonNode;
import io.evenkeel.app.client.NodeClient;
import io.evenkeel.infra.async.Futures;
import io.evenkeel.infra.data.Json;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Makes up random orders for products and users of this run alone, and adds up what they should come to. */
final class Basket {
    private static final long STOCK = 1_000_000_000_000L;
    private static final int MAX_QUANTITY = 3;
    private static final int MAX_PRICE = 10_000;
    private static final int MINOR_UNITS_PER_POINT = 100;
    private static final int CHECKS_AT_ONCE = 64;

    /** An order to place. Its key is random, as a real client's would be. */
    record Purchase(String key, Buffer body) {}

    private final NodeClient node;
    private final Plan plan;
    private final SplittableRandom random = new SplittableRandom();
    private final String run = "load-" + Long.toString(System.currentTimeMillis(), Character.MAX_RADIX) + "-";
    private final long[] units;
    private final long[] points;

    Basket(NodeClient node, Plan plan) {
        this.node = node;
        this.plan = plan;
        this.units = new long[plan.products()];
        this.points = new long[plan.users()];
    }

    void createProducts() {
        var body = Json.write(Map.of("name", "Load test", "stock", STOCK));
        forEach(plan.products(), product -> node.send(HttpMethod.PUT, "/products/" + run + product, Map.of(), body)
                .map(NodeClient.Response::json));
    }

    /** The next order. From now on it counts, so it must be sent until it is accepted. */
    Purchase next() {
        int user = random.nextInt(plan.users());
        var body = new StringBuilder("{\"userId\":\"").append(run).append(user).append("\",\"items\":[");
        long amount = 0;
        for (int i = 0; i < plan.items(); i++) {
            int product = random.nextInt(plan.products());
            long quantity = 1L + random.nextInt(MAX_QUANTITY);
            long price = 1L + random.nextInt(MAX_PRICE);
            body.append(i == 0 ? "" : ",")
                    .append("{\"sku\":\"")
                    .append(run)
                    .append(product)
                    .append("\",\"quantity\":")
                    .append(quantity)
                    .append(",\"unitPrice\":")
                    .append(price)
                    .append('}');
            units[product] += quantity;
            amount += quantity * price;
        }
        points[user] += amount / MINOR_UNITS_PER_POINT;
        return new Purchase(
                new UUID(random.nextLong(), random.nextLong()).toString(),
                Buffer.buffer(body.append("]}").toString()));
    }

    /** Asks the node about every product and user, and lists what is not as it should be. */
    List<String> differences() {
        var differences = new ArrayList<String>();
        forEach(plan.products(), product -> node.get("/products/" + run + product)
                .onSuccess(found -> {
                    compare("product " + run + product, found, "deducted", units[product], differences);
                    compare("product " + run + product, found, "available", STOCK - units[product], differences);
                }));
        forEach(plan.users(), user -> node.get("/users/" + run + user + "/points")
                .onSuccess(found -> compare("user " + run + user, found, "points", points[user], differences)));
        return differences;
    }

    private static void compare(String what, JsonNode found, String field, long expected, List<String> differences) {
        if (found.path(field).asLong() != expected) {
            differences.add(what + ": " + field + " is " + found.path(field) + ", expected " + expected);
        }
    }

    private void forEach(int count, IntFunction<Future<JsonNode>> call) {
        for (int from = 0; from < count; from += CHECKS_AT_ONCE) {
            var some = IntStream.range(from, Math.min(count, from + CHECKS_AT_ONCE))
                    .boxed()
                    .toList();
            node.await(() -> Futures.each(some, call::apply));
        }
    }
}
