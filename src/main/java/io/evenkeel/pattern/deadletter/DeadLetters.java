package io.evenkeel.pattern.deadletter;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.evenkeel.infra.async.Futures;
import io.evenkeel.infra.async.Refusal;
import io.evenkeel.infra.data.Page;
import io.evenkeel.pattern.deadletter.DeadLetter.State;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The dead letters of all sources, source after source. An id is the source's name and the row's number, as in {@code outbox-17}. */
public final class DeadLetters {
    private static final Pattern ID = Pattern.compile("(.+)-(\\d{1,18})");

    private record Place(int table, long row) {}

    private final List<DeadLetterTable> tables;

    public DeadLetters(List<DeadLetterTable> tables) {
        this.tables = tables;
    }

    public Future<Long> count() {
        return Futures.each(tables, DeadLetterTable::count)
                .map(counts -> counts.stream().mapToLong(Long::longValue).sum());
    }

    public Future<Page<DeadLetter>> list(Page.Request page) {
        var start = page.after() == null
                ? new Place(0, 0)
                : place(page.after()).orElseThrow(() -> Refusal.invalid("after is not a cursor of this list"));
        var remaining = IntStream.range(start.table(), tables.size()).boxed().toList();
        return Futures.each(remaining, table -> tables.get(table)
                        .list(table == start.table() ? start.row() : 0, page.rowsToRead()))
                .map(lists -> Page.of(lists.stream().flatMap(List::stream).toList(), page.limit(), DeadLetter::id));
    }

    public Future<DeadLetter> find(String id) {
        var place = place(id).orElseThrow(() -> notFound(id));
        return tables.get(place.table()).find(place.row()).map(found -> found.orElseThrow(() -> notFound(id)));
    }

    /** Marks one to be replayed or discarded. A repeat changes nothing; the other choice is refused. */
    public Future<Void> mark(String id, State wanted) {
        var place = place(id).orElseThrow(() -> notFound(id));
        return tables.get(place.table())
                .mark(place.row(), wanted)
                .compose(marked -> marked
                        ? succeededFuture()
                        : find(id).compose(letter -> letter.state() == wanted
                                ? succeededFuture()
                                : failedFuture(Refusal.wrongState("The dead letter is " + letter.state()))));
    }

    private Optional<Place> place(String id) {
        var parts = ID.matcher(id);
        return !parts.matches()
                ? Optional.empty()
                : IntStream.range(0, tables.size())
                        .filter(table -> tables.get(table).source().equals(parts.group(1)))
                        .mapToObj(table -> new Place(table, Long.parseLong(parts.group(2))))
                        .findFirst();
    }

    private static Refusal notFound(String id) {
        return Refusal.notFound("dead letter", id);
    }
}
