package io.evenkeel.app.node;

import io.evenkeel.infra.async.Futures;
import io.evenkeel.shop.stock.ProductCommand;
import io.evenkeel.shop.stock.StockVerticle;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;

/** A few products for a first look. Adding them again changes nothing. */
final class SampleData {
    private static final List<ProductCommand.Put> PRODUCTS = List.of(
            new ProductCommand.Put("kettle", "Kettle", 1_000),
            new ProductCommand.Put("teapot", "Teapot", 250),
            new ProductCommand.Put("samovar", "Antique samovar", 1));

    private SampleData() {}

    static Future<Void> add(Vertx vertx) {
        return Futures.each(PRODUCTS, product -> StockVerticle.FIND
                        .ask(vertx, product.sku())
                        .mapEmpty()
                        .recover(missing ->
                                StockVerticle.COMMAND.ask(vertx, product).mapEmpty()))
                .mapEmpty();
    }
}
