package io.evenkeel.pattern.deadletter;

import io.evenkeel.infra.data.Times;
import io.evenkeel.infra.db.Sql;
import java.time.Instant;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which dead letters are meant. What is null lets all pass.
 *
 * @param error text that the error contains
 * @param since when they failed, at the earliest
 */
public record Selection(
        @Nullable String source, @Nullable String topic, @Nullable String error, @Nullable Instant since) {
    public static final Selection ALL = new Selection(null, null, null, null);

    Sql condition() {
        return Sql.join(
                " AND ",
                Stream.of(
                                Sql.of("state = 'DEAD'"),
                                topic == null ? null : Sql.of("topic = ?", topic),
                                error == null ? null : Sql.of("LOCATE(?, error) > 0", error),
                                since == null
                                        ? null
                                        : Sql.of(
                                                "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', failed_at) >= ?",
                                                Times.micros(since)))
                        .filter(Objects::nonNull)
                        .toList());
    }
}
