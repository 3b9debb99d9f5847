package io.evenkeel.infra.db;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.infra.data.Times;
import io.vertx.core.buffer.Buffer;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A statement, or a part of one, with its values written in. A batch has a different number of rows each time, so a
 * prepared statement would cost a round trip more and never be used again.
 *
 * <p>No value is ever escaped. Text is written in hexadecimal, which no SQL mode or character set can make mean anything
 * else, and which the servers parse faster than a quoted string.
 */
public final class Sql {
    private static final Pattern NAME = Pattern.compile("\\w{1,64}");
    /** {@code HexFormat} appends a character at a time, which took 3% of a busy node. */
    private static final byte[] HEX = "0123456789abcdef".getBytes(ISO_8859_1);

    private final String text;

    private Sql(String text) {
        this.text = text;
    }

    /** Fills each {@code ?} with a value. A collection becomes its values with commas between, and an {@code Sql} itself. */
    public static Sql of(String template, @Nullable Object... values) {
        var out = new StringBuilder();
        int from = 0;
        for (var value : values) {
            int mark = template.indexOf('?', from);
            if (mark < 0) {
                throw new IllegalArgumentException("More values than places in: " + template);
            }
            append(out.append(template, from, mark), value);
            from = mark + 1;
        }
        return new Sql(out.append(template, from, template.length()).toString());
    }

    /** The rows of a {@code VALUES} clause. */
    public static <T> Sql rows(Collection<T> items, Function<T, Sql> row) {
        return join(",", items.stream().map(row).toList());
    }

    public static Sql row(@Nullable Object... values) {
        var out = new StringBuilder("(");
        append(out, Arrays.asList(values));
        return new Sql(out.append(')').toString());
    }

    public static Sql join(String separator, Collection<Sql> parts) {
        return new Sql(String.join(separator, parts.stream().map(Sql::text).toList()));
    }

    /** The name of a database, table or partition. */
    public static Sql name(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("Not a plain SQL name: " + name);
        }
        return new Sql('`' + name + '`');
    }

    /** A time by the database's clock, which all nodes share. */
    public static Sql fromNow(Duration duration) {
        return of("UTC_TIMESTAMP(6) + INTERVAL ? MICROSECOND", duration.toNanos() / 1_000);
    }

    public String text() {
        return text;
    }

    private static void append(StringBuilder out, @Nullable Object value) {
        if (value == null
                || value instanceof Long
                || value instanceof Integer
                || value instanceof BigInteger
                || value instanceof Boolean) {
            out.append(value);
        } else if (value instanceof String string) {
            appendBytes(out, string.getBytes(UTF_8));
        } else if (value instanceof Buffer buffer) {
            appendBytes(out, buffer.getBytes());
        } else if (value instanceof Sql sql) {
            out.append(sql.text);
        } else if (value instanceof Enum<?> constant) {
            out.append('\'').append(constant.name()).append('\'');
        } else if (value instanceof Instant time) {
            var utc = Times.format(time);
            out.append('\'').append(utc, 0, utc.length() - "Z".length()).append('\'');
        } else if (value instanceof Collection<?> values) {
            var separator = "";
            for (var each : values) {
                append(out.append(separator), each);
                separator = ",";
            }
        } else {
            throw new IllegalArgumentException("No SQL literal for " + value.getClass());
        }
    }

    private static void appendBytes(StringBuilder out, byte[] bytes) {

        var digits = new byte[2 * bytes.length];
        for (int i = 0; i < bytes.length; i++) {
            digits[2 * i] = HEX[(bytes[i] >> 4) & 0xf];
            digits[2 * i + 1] = HEX[bytes[i] & 0xf];
        }
        out.append("x'").append(new String(digits, ISO_8859_1)).append('\'');
    }
}
