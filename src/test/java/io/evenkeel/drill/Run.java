package io.evenkeel.drill;

import io.evenkeel.drill.checker.Checker;
import io.evenkeel.drill.checker.History;
import io.evenkeel.drill.checker.Violation;
import io.evenkeel.drill.stage.Pace;
import io.evenkeel.drill.stage.Stage;
import io.evenkeel.drill.work.Caller;
import io.evenkeel.drill.work.Census;
import io.evenkeel.drill.work.Crowd;
import io.evenkeel.drill.work.Subscriber;
import io.evenkeel.drill.work.Timings;
import io.evenkeel.drill.work.Writer;
import io.evenkeel.infra.local.PrivateFiles;
import io.evenkeel.support.Unchecked;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** One strategy on one broker: set the stage, send work while faults strike, let it come to rest, and judge. */
record Run(String strategy, String broker, long seed, Duration length, List<Fault> only, PrintStream out) {
    private static final Duration TO_REST = Duration.ofSeconds(90);

    /** {@code bugs} are errors in the logs, and nodes that ended by themselves. */
    record Result(
            Run run,
            int faults,
            double ordersPerSecond,
            Duration p99,
            Optional<Long> withoutBroker,
            Duration longestStall,
            List<Violation> violations,
            List<String> bugs) {
        boolean passed() {
            return violations.isEmpty() && bugs.isEmpty();
        }
    }

    Result play() {
        var logs = Path.of("target/drill", strategy + "-" + broker + "-" + seed).toAbsolutePath();
        Unchecked.run(() -> PrivateFiles.deleteTree(logs));
        out.printf("%n%s on %s: starting a database, the broker, three nodes and a relay%n", strategy, broker);
        try (var stage = new Stage(/* binaryLog= */ seed % 2 == 1)) {
            stage.open(strategy, broker, Unchecked.get(() -> Files.createDirectories(logs)));
            return play(stage, new History(), new Timings());
        }
    }

    private Result play(Stage stage, History history, Timings timings) {
        boolean throughOutbox = !strategy.equals("transactional");
        var shop = new Caller(stage.nodes().stream().map(Stage.Member::url).toList(), history);
        var relay = new Caller(List.of(stage.members().get(3).url()), history);
        try (var subscriber = new Subscriber(stage.broker(), history, timings);
                var crowd = new Crowd();
                var writer = new Writer(stage.databaseUrl(), history, new Random(seed))) {
            subscriber.start();
            crowd.start(shop, stage.databaseUrl(), history, timings, new Random(seed));
            long started = System.nanoTime();
            var storm = new Storm(this, new Saboteur(stage, subscriber, history, timings, throughOutbox), started);
            storm.rage();
            crowd.finish();
            long ended = System.nanoTime();
            var violations = judge(new Census(shop, relay, writer, history), subscriber, throughOutbox);
            return new Result(
                    this,
                    storm.faults(),
                    timings.accepted() * 1e9 / (ended - started),
                    timings.p99(),
                    storm.acceptedWithoutBroker(),
                    timings.longestStall(started, ended),
                    violations,
                    stage.members().stream()
                            .flatMap(member -> member.jvm().bugs())
                            .toList());
        }
    }

    /** There is one look, once nothing more is to come. What has not come to rest by then is lost. */
    private List<Violation> judge(Census census, Subscriber subscriber, boolean throughOutbox) {
        out.println("  The faults are over. Waiting for the work to come to rest, and checking");
        Pace.within(TO_REST, census::isAtRest);
        subscriber.finish();
        return Checker.check(census.history(), census.take(), throughOutbox);
    }
}
