package io.evenkeel.infra.broker;

/** A group of consumers that reads a topic from its start. */
public record Subscription(String topic, String group) {}
