package io.evenkeel.app.operations;

import io.evenkeel.audit.Audit;
import io.evenkeel.audit.Inspector;
import io.evenkeel.infra.async.ErrorKind;
import io.evenkeel.infra.metrics.Meters;
import io.evenkeel.infra.metrics.Metric;
import io.evenkeel.pattern.outbox.OutboxStatus;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The figures of the status as metrics. They are read afresh for each scrape, and one whose server does not answer is NaN. */
public final class Gauges {
    private final Meters meters;
    private @Nullable Status status;

    public Gauges(Meters meters) {
        this.meters = meters;
    }

    /** It blocks. */
    synchronized String scrape(Status fresh) {
        if (status == null) {
            register(fresh);
        }
        status = fresh;
        return meters.scrape();
    }

    private void register(Status first) {
        ofOutbox("backlog", "Rows that wait to be sent", OutboxStatus::backlog);
        ofOutbox("parked", "Rows that are set aside, dead letters among them", OutboxStatus::parked);
        ofOutbox("oldest.seconds", "Age of the oldest row that waits to be sent", OutboxStatus::oldestSeconds);
        ofOutbox("unowned.shards", "Shards that no poller holds", outbox -> outbox.shards().stream()
                .filter(shard -> shard.owner() == null)
                .count());
        gauge(
                Metric.ofCluster("dead.letters", "Messages that were given up on, and wait for a person"),
                Status::deadLetters);
        gauge(
                Metric.ofCluster("nodes", "Nodes that are alive"),
                now -> now.nodesListed()
                        ? now.nodes().stream().filter(Cluster.Member::alive).count()
                        : null);
        gauge(Metric.ofNode("errors", "Things that are failing now, which /admin/status lists"), now -> now.errors()
                .size());
        for (var kind : ErrorKind.values()) {
            gauge(
                    Metric.ofNode("errors.by.kind", "Things that are failing now, by the kind of their error"),
                    now -> now.errors().stream()
                            .filter(error -> error.kind() == kind)
                            .count(),
                    "kind",
                    kind.name());
        }
        for (var kind : first.instances().keySet()) {
            gauge(
                    Metric.ofNode("instances", "Verticles of a kind"),
                    now -> now.instances().get(kind),
                    "kind",
                    kind);
        }
        for (int i = 0; i < first.consumers().size(); i++) {
            int index = i;
            gauge(
                    Metric.ofCluster("consumer.lag", "Messages that a kind of consumer has not acknowledged"),
                    now -> now.consumers().get(index).lag(),
                    "consumer",
                    first.consumers().get(i).name());
        }
        if (first.role() == Status.Role.SHOP) {
            ofAgreement(
                    "unchecked.seconds",
                    "Age of the oldest change that the reconciler has yet to find agreed or overdue",
                    Inspector.Agreement::oldestSeconds);
            ofAgreement(
                    "overdue.orders",
                    "Orders whose message was lost, and that are being announced again",
                    Inspector.Agreement::overdue);
            gauge(Metric.ofCluster("audit.findings", "What the last audit found wrong"), now -> Optional.ofNullable(
                            now.lastAudit())
                    .map(Audit.Last::findings)
                    .orElse(null));
        }
    }

    private void ofOutbox(String name, String help, Function<OutboxStatus, Number> figure) {
        gauge(
                Metric.ofCluster("outbox." + name, help),
                now -> Optional.ofNullable(now.outbox()).map(figure).orElse(null));
    }

    private void ofAgreement(String name, String help, Function<Inspector.Agreement, Number> figure) {
        gauge(
                Metric.ofCluster(name, help),
                now -> Optional.ofNullable(now.agreement()).map(figure).orElse(null));
    }

    private void gauge(Metric metric, Function<Status, @Nullable Number> figure, String... labels) {
        meters.gauge(metric, () -> status == null ? null : figure.apply(status), labels);
    }
}
