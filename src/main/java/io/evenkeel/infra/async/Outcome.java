package io.evenkeel.infra.async;

/** What became of one command. A refusal is a value here, so that it does not fail the rest of its batch. */
public sealed interface Outcome<T> {
    /** The command made the thing. */
    record Created<T>(T value) implements Outcome<T> {}

    /** The thing was there already, and is now as the command wants it. */
    record Done<T>(T value) implements Outcome<T> {}

    record Refused<T>(Refusal refusal) implements Outcome<T> {
        @Override
        public T value() {
            throw refusal;
        }
    }

    /** The thing as it now is. Throws the refusal, if the command met one. */
    T value();

    /** The same outcome, with a later state of the thing. */
    default Outcome<T> with(T later) {
        return this instanceof Created ? new Created<>(later) : new Done<>(later);
    }
}
