package io.evenkeel.pattern.eventstore;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.evenkeel.infra.async.Refusal;
import io.evenkeel.infra.data.Json;
import io.evenkeel.infra.data.Page;
import io.evenkeel.infra.data.Times;
import io.evenkeel.infra.db.Session;
import io.evenkeel.infra.db.Sql;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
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

    /** A state, with the version that it is at. The hash is there while the chain is being checked. */
    record Folded<S>(@Nullable S state, long version, @Nullable Buffer hash) {
        /** The start of a replay that checks every hash. */
        static <S> Folded<S> start() {
            return new Folded<>(null, 0, Head.NONE.hash());
        }

        boolean isAt(Head head) {
            return state != null && version == head.version() && head.hash().equals(hash);
        }
    }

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
                        .map(each -> new Folded<>(Json.read(each.state(), aggregate.state()), each.version(), null))
                        .orElse(new Folded<>(null, 0, null)))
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

    /** The state at a locked head, from a replay that checks every hash. It fails if the stream is damaged. */
    Future<S> upTo(String id, Head head) {
        return toTheEnd(id, Folded.start()).map(folded -> {
            if (!folded.isAt(head)) {
                throw damaged(id);
            }
            return requireNonNull(folded.state());
        });
    }

    /** Fails if there are events beyond a locked head, which no append could then ever follow. */
    Future<Void> checkEndsAt(String id, Head head) {
        return read(id, head.version(), 1)
                .compose(beyond -> beyond.isEmpty() ? succeededFuture() : failedFuture(damaged(id)));
    }

    private IllegalStateException damaged(String id) {
        return new IllegalStateException("The stream " + aggregate.stream(id) + " is damaged. An audit says how");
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
                if (folded.hash() != null && !event.hashAfter(folded.hash()).equals(event.hash())) {
                    throw damaged(id);
                }
                folded = new Folded<>(
                        aggregate.apply(folded.state(), event),
                        event.version(),
                        folded.hash() == null ? null : event.hash());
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
