package io.evenkeel.pattern.eventstore;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNullElse;

import io.evenkeel.infra.async.Refusal;
import io.evenkeel.infra.data.Json;
import io.evenkeel.infra.data.Page;
import io.evenkeel.infra.data.Times;
import io.evenkeel.infra.db.Session;
import io.evenkeel.infra.db.Sql;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads streams from the database: their events, and their state at any time. */
public record History<S, E>(Aggregate<S, E> aggregate, Session session) {
    /** After a snapshot this reaches the next one, so the first page is nearly always the only one. */
    private static final int FIRST_PAGE = Checkpoint.EVERY + 1;

    private static final int PAGE = 2_000;
    /** How many snapshots in a row may be corrupt before the stream is read from its start. */
    private static final int CANDIDATES = 3;

    private static final Instant LAST_TIME = Instant.parse("9999-01-01T00:00:00Z");

    /** A state, with the version that it is at. */
    record Folded<S>(@Nullable S state, long version) {}

    /** The state after the last event at or before {@code time}, from the nearest earlier snapshot. Empty before the first event. */
    public Future<Optional<S>> asOf(String id, Instant time) {
        var bound = time.isAfter(LAST_TIME) ? LAST_TIME : time;
        var nearest = Sql.of(
                "SELECT ? FROM snapshots WHERE stream = ? AND format = ? AND occurred_at <= ? ORDER BY occurred_at DESC, version DESC LIMIT ?",
                Checkpoint.COLUMNS,
                aggregate.stream(id),
                aggregate.snapshotFormat(),
                Times.micros(bound),
                CANDIDATES);
        return session.list(nearest, Checkpoint::read)
                .map(found -> found.stream()
                        .flatMap(Optional::stream)
                        .findFirst()
                        .map(each -> new Folded<>(Json.read(each.state(), aggregate.state()), each.version()))
                        .orElse(new Folded<>(null, 0)))
                .compose(start -> fold(id, start, bound, FIRST_PAGE))
                .map(folded -> Optional.ofNullable(folded.state()));
    }

    /** A stream's events, oldest first. The page's key is the version. */
    public Future<Page<StoredEvent.Shown>> events(String id, Page.Request page) {
        var after = requireNonNullElse(page.after(), "0");
        if (!after.matches("\\d{1,18}")) {
            throw Refusal.invalid("after is not a cursor of this list");
        }
        return read(id, Long.parseLong(after), page.rowsToRead())
                .map(events -> Page.of(
                        events.stream().map(StoredEvent::shown).toList(),
                        page.limit(),
                        event -> Long.toString(event.version())));
    }

    /** The state at a locked head. It fails if the events do not reach that far. */
    Future<S> upTo(String id, Head head) {
        return asOf(id, LAST_TIME)
                .map(state -> state.filter(found -> aggregate.table().version().applyAsLong(found) == head.version())
                        .orElseThrow(() -> new IllegalStateException(
                                "The events of " + aggregate.stream(id) + " do not end at its head. Run an audit")));
    }

    /** Folds all that follows {@code start}, with no snapshot. */
    Future<Folded<S>> toTheEnd(String id, Folded<S> start) {
        return fold(id, start, LAST_TIME, PAGE);
    }

    private Future<Folded<S>> fold(String id, Folded<S> start, Instant time, int limit) {
        return read(id, start.version(), limit).compose(events -> {
            var folded = start;
            for (var event : events) {
                if (event.time().isAfter(time)) {
                    return succeededFuture(folded);
                }
                folded = new Folded<>(aggregate.apply(folded.state(), event), event.version());
            }
            return events.size() < limit ? succeededFuture(folded) : fold(id, folded, time, PAGE);
        });
    }

    private Future<List<StoredEvent>> read(String id, long after, int limit) {
        return session.list(
                Sql.of(
                        "SELECT ? FROM events FORCE INDEX (PRIMARY) WHERE stream = ? AND version > ? ORDER BY version LIMIT ?",
                        StoredEvent.COLUMNS,
                        aggregate.stream(id),
                        after,
                        limit),
                StoredEvent::read);
    }
}
