package io.evenkeel.infra.async;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What is going wrong on this node right now, by subject. It feeds the status, and keeps an outage from flooding the log. */
public final class Troubles {
    public record Trouble(String subject, String error, Instant since) {}

    private record Entry(Trouble trouble, Instant logAfter, boolean logged) {}

    private static final Logger LOG = LoggerFactory.getLogger(Troubles.class);
    private static final int MAX_SUBJECTS = 1_000;
    private static final int MAX_CAUSES = 8;
    /** An outage shorter than this, such as a leader election, is not worth a line. */
    private static final Duration BLIP = Duration.ofSeconds(1);

    private static final Duration REMINDER = Duration.ofMinutes(1);

    private final Map<String, Entry> entries = new ConcurrentHashMap<>();

    public synchronized void report(String subject, Throwable cause) {
        var now = Instant.now();
        var known = entries.get(subject);
        if (known == null) {
            if (entries.size() >= MAX_SUBJECTS) {
                return;
            }
            known = new Entry(new Trouble(subject, "", now), cause instanceof Outage ? now.plus(BLIP) : now, false);
        }
        var trouble = new Trouble(subject, describe(cause), known.trouble().since());
        if (now.isBefore(known.logAfter())) {
            entries.put(subject, new Entry(trouble, known.logAfter(), known.logged()));
            return;
        }
        entries.put(subject, new Entry(trouble, now.plus(REMINDER), true));
        if (cause instanceof Outage) {
            LOG.warn("{} is waiting. {}", subject, trouble.error());
        } else {
            LOG.error("{} failed", subject, cause);
        }
    }

    public void clear(String subject) {
        var cleared = entries.remove(subject);
        if (cleared != null && cleared.logged()) {
            LOG.info("{} works again", subject);
        }
    }

    /** What no one has reported for a while, nor cleared, was a single event and is over. */
    public List<Trouble> current() {
        var now = Instant.now();
        entries.values().removeIf(entry -> entry.logAfter().plus(REMINDER).isBefore(now));
        return entries.values().stream()
                .map(Entry::trouble)
                .sorted(Comparator.comparing(Trouble::subject))
                .toList();
    }

    /** One line for a failure: what it says, and what its causes add. */
    public static String describe(Throwable failure) {
        var line = new StringBuilder();
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .forEach(cause -> {
                    var words = requireNonNullElse(
                                    cause.getMessage(), cause.getClass().getSimpleName())
                            .strip()
                            .replaceAll("\\s+", " ");
                    if (line.indexOf(words) < 0) {
                        line.append(line.isEmpty() ? "" : ": ").append(words);
                    }
                });
        return line.toString();
    }
}
