package io.evenkeel.infra.broker;

/** What the broker said to one message. */
public record Receipt(Kind kind, String error) {
    public static final Receipt ACKNOWLEDGED = new Receipt(Kind.ACKNOWLEDGED, "");

    public enum Kind {
        ACKNOWLEDGED,
        /** The message itself is at fault, as when it is too large. */
        REFUSED,
        /** The part of its topic that its key belongs to is not being served, though the broker answers. */
        KEY_UNAVAILABLE,
        /** Its topic is missing or forbidden. */
        TOPIC_UNAVAILABLE,
        /** The broker is away. It may or may not have the message. */
        OUTAGE
    }
}
