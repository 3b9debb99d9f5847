package io.evenkeel.drill;

import io.evenkeel.drill.checker.History;
import io.evenkeel.drill.stage.Pace;
import io.evenkeel.drill.stage.Stage;
import io.evenkeel.drill.stage.Stage.Member;
import io.evenkeel.drill.stage.StagedBroker;
import io.evenkeel.drill.work.Caller;
import io.evenkeel.drill.work.Subscriber;
import io.evenkeel.drill.work.Timings;
import io.evenkeel.drill.work.Writer;
import io.evenkeel.support.TcpProxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Makes each fault happen, and undoes it. Nothing that it does helps the product recover. */
record Saboteur(Stage stage, Subscriber subscriber, History history, Timings timings, boolean throughOutbox) {
    private static final List<String> KINDS = List.of(
            "order", "outbox-poller", "stock-consumer", "points-consumer", "ledger", "broker-publisher", "http");

    /** Each of these travels with its COMMIT. */
    private static final List<String> WRITES = List.of(
            "INSERT INTO `orders`",
            "UPDATE orders",
            "UPDATE products",
            "INSERT INTO balances",
            "INSERT INTO events",
            "DELETE sent");

    /** Returns once it is undone. {@code downMillis} is how long a dead node stays away. */
    void strike(Schedule.Blow blow, long downMillis) {
        var random = new Random(blow.seed());
        var victim = stage.members().get(blow.victim());
        var broker = stage.broker();
        switch (blow.fault()) {
            case KILL_NODE ->
                meanwhile(victim.jvm()::kill, downMillis + random.nextInt(3_000), () -> victim.jvm()
                        .start()
                        .awaitReady());
            case STOP_NODE ->
                meanwhile(victim.jvm()::stop, downMillis, () -> victim.jvm()
                        .start()
                        .awaitReady());
            case FREEZE_NODE ->
                meanwhile(
                        victim.jvm()::freeze, Math.max(downMillis, 9_000) + random.nextInt(3_000), victim.jvm()::thaw);
            case ROLLING_RESTART ->
                stage.nodes()
                        .forEach(node -> meanwhile(
                                node.jvm()::stop, 0, () -> node.jvm().start().awaitReady()));
            case SCALE -> scaleAtRandom(victim, blow.victim() == 0, random);
            case CUT_DATABASE ->
                meanwhile(victim.toDatabase()::cut, 1_000 + random.nextInt(9_000), victim.toDatabase()::heal);
            case STALL_DATABASE ->
                meanwhile(victim.toDatabase()::stall, 2_000 + random.nextInt(10_000), victim.toDatabase()::heal);
            case DROP_COMMITS -> dropCommits(victim.toDatabase());
            case SLOW_COMMIT ->
                meanwhile(
                        () -> {
                            var unused = victim.toDatabase()
                                    .trap(
                                            blow.victim() < 3 ? WRITES.get(0) : "DELETE sent",
                                            TcpProxy.Fault.DELAY_AND_DROP);
                        },
                        5_000 + random.nextInt(2_000),
                        victim.toDatabase()::heal);
            case KILL_DATABASE -> meanwhile(stage::killDatabase, random.nextInt(3_000), stage::startDatabase);
            case REFUSE_MESSAGES -> refuseMessages(random);
            case KILL_BROKER -> meanwhile(broker::kill, 1_000 + random.nextInt(2_000), broker::start);
            case CUT_BROKER -> meanwhile(broker.proxy()::cut, 3_000 + random.nextInt(6_000), broker.proxy()::heal);
            case STALL_BROKER -> meanwhile(broker.proxy()::stall, 3_000 + random.nextInt(8_000), broker.proxy()::heal);
            case WIPE_BROKER -> wipe(broker);
        }
    }

    private static void meanwhile(Runnable fault, long millis, Runnable undo) {
        fault.run();
        Pace.sleep(millis);
        undo.run();
    }

    /** The first node keeps one of each kind, so that the work always has somewhere to go. */
    private static void scaleAtRandom(Member victim, boolean keepOne, Random random) {
        for (int i = 0; i < 6; i++) {
            scale(victim, KINDS.get(random.nextInt(KINDS.size())), Math.max(keepOne ? 1 : 0, random.nextInt(4)));
            Pace.sleep(random.nextInt(500));
        }
    }

    private static void scale(Member member, String kind, int count) {
        Caller.once(member.url(), "PUT /admin/instances/" + kind, Map.of("instances", count));
    }

    private static void dropCommits(TcpProxy proxy) {
        for (var write : WRITES) {
            var sprung = proxy.trap(write, TcpProxy.Fault.DROP_BEFORE_ANSWER);
            Pace.within(Duration.ofMillis(700), sprung::isDone);
        }
        proxy.heal();
    }

    private void refuseMessages(Random random) {
        try (var writer = new Writer(stage.databaseUrl(), history, random)) {
            meanwhile(() -> IntStream.range(0, 3).forEach(i -> writer.writeUnfit()), 2_000, writer::mend);
        }
    }

    /**
     * The consumers of stock and points are off for a second first, so that there is much to lose. The subscriber gets to read all
     * that the broker has, with the senders frozen, so that whatever it lacks in the end is the product's fault.
     */
    private void wipe(StagedBroker broker) {
        IntConsumer consumers = count -> stage.nodes().parallelStream().forEach(node -> {
            scale(node, "stock-consumer", count);
            scale(node, "points-consumer", count);
        });
        consumers.accept(0);
        Pace.sleep(1_000);
        stage.members().forEach(member -> member.jvm().freeze());
        Pace.sleep(500);
        subscriber.finish();
        broker.kill();
        broker.deleteData();
        stage.members().forEach(member -> member.jvm().thaw());
        broker.start();
        subscriber.start();
        consumers.accept(1);
        if (!throughOutbox) {
            history.placements.forEach(placement -> history.wiped.add(placement.orderId()));
        }
    }
}
