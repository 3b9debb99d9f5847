package io.evenkeel.app.http;

import io.evenkeel.app.operations.Operations;
import io.evenkeel.audit.Audit;
import java.util.List;
import java.util.stream.Stream;

/** What a node serves beside the operations routes, which every node has. */
public final class Routes {
    public static final Routes NONE = new Routes(List.of());

    private final List<Route> own;

    private Routes(List<Route> own) {
        this.own = own;
    }

    public static Routes ofShop(Audit audit) {
        return new Routes(Stream.of(
                        OrderRoutes.ALL,
                        ProductRoutes.ALL,
                        PointsRoutes.ALL,
                        LedgerRoutes.ALL,
                        OperationsRoutes.ofShop(audit))
                .flatMap(List::stream)
                .toList());
    }

    List<Route> with(Operations operations) {
        return Stream.of(own, OperationsRoutes.of(operations), new DeadLetterRoutes(operations.deadLetters()).all())
                .flatMap(List::stream)
                .toList();
    }
}
