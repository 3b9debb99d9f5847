package io.evenkeel.infra.db;

/**
 * A write that means nothing, but whose commit flushes every commit before it.
 *
 * <p>Without a binary log, InnoDB shows a commit to others just before it is on disk. Whoever acts on what they read, and commits no
 * write of their own, could so send a message or confirm a repeat for a transaction that a crash then undoes.
 */
public record Barrier(Sql write) {
    /** With a binary log, a commit shows only once it is in there. */
    public static final Sql IS_NEEDED = Sql.of("NOT @@log_bin");

    /** For a pool whose transactions always write, or decide nothing. */
    static final Barrier NONE = new Barrier(Sql.of("DO 0"));
}
