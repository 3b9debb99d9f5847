package io.evenkeel.infra.broker.rabbitmq;

import com.rabbitmq.client.ShutdownSignalException;
import io.evenkeel.infra.broker.BlockingClient;
import io.evenkeel.infra.broker.BrokerErrors;
import io.evenkeel.infra.broker.Pending;
import io.evenkeel.infra.broker.SendingThread;
import io.evenkeel.infra.broker.SendingThread.Lookup;
import io.evenkeel.infra.broker.UnavailableTopics;
import io.evenkeel.infra.destination.Receipt;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Publishes on one connection, with a channel for each exchange. The lookup threads open the channels, so no exchange waits for another's. */
final class Publisher {
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);
    private static final Duration WAIT_FOR_FREE_CHANNEL = Duration.ofMillis(50);

    private final SendingThread thread;
    private final BrokerErrors errors;
    private final Channels channels;
    private final String source;
    private final UnavailableTopics unavailable = new UnavailableTopics();
    /** By exchange, with the one that was used longest ago first. */
    private final Map<String, ConfirmedChannel> kept = new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);
    /** Channels that carry only the suspects of a refusal. */
    private final Set<ConfirmedChannel> forSuspects = new HashSet<>();

    private final Map<String, List<Pending>> awaitingChannel = new HashMap<>();

    Publisher(SendingThread thread, BrokerErrors errors, Channels channels, String source) {
        this.thread = thread;
        this.errors = errors;
        this.channels = channels;
        this.source = source;
        thread.schedule(CHECK_INTERVAL, this::check);
    }

    Channels channels() {
        return channels;
    }

    void publish(String exchange, List<Pending> messages) {
        var channel = kept.get(exchange);
        if (channel != null) {
            publishOn(channel, messages);
        } else if (!messages.isEmpty() && !unavailable.failFast(exchange, messages)) {
            boolean first = !awaitingChannel.containsKey(exchange);
            awaitingChannel.computeIfAbsent(exchange, none -> new ArrayList<>()).addAll(messages);
            if (first) {
                open(
                        unavailable.lookupFor(exchange),
                        exchange,
                        opened -> {
                            unavailable.remove(exchange);
                            kept.put(exchange, opened);
                            publishOn(opened, takeAwaiting(exchange));
                        },
                        receipt -> Pending.answer(takeAwaiting(exchange), receipt));
            }
        }
    }

    private List<Pending> takeAwaiting(String exchange) {
        var messages = awaitingChannel.remove(exchange);
        return messages == null ? List.of() : messages;
    }

    private void publishOn(ConfirmedChannel channel, List<Pending> messages) {
        try {
            channel.publish(messages, source);
        } catch (IOException e) {
            Pending.answer(messages, lost(e));
        }
    }

    private void open(
            Lookup lookup, String exchange, BlockingClient.Action<ConfirmedChannel> opened, Consumer<Receipt> failed) {
        thread.lookUp(
                lookup,
                () -> channels.open(exchange),
                result -> {
                    retireUnneeded();
                    if (result.isEmpty()) {
                        thread.schedule(WAIT_FOR_FREE_CHANNEL, () -> open(lookup, exchange, opened, failed));
                        return;
                    }
                    var channel = result.get();
                    channel.whenClosed(signal -> thread.execute(() -> closed(channel, signal)));
                    opened.on(channel);
                },
                failure -> {
                    var receipt = RabbitErrors.ofChannel(failure.getCause());
                    if (receipt != null) {
                        unavailable.put(exchange, receipt);
                    }
                    failed.accept(receipt == null ? lost(failure) : receipt);
                });
    }

    private void closed(ConfirmedChannel channel, ShutdownSignalException signal) {
        var exchange = channel.exchange();
        kept.remove(exchange, channel);
        forSuspects.remove(channel);
        var unconfirmed = channel.unconfirmed();
        var receipt = RabbitErrors.ofChannel(signal);
        if (signal.isHardError()) {
            Pending.answer(unconfirmed, lost(signal));
        } else if (receipt == null) {
            publish(exchange, unconfirmed);
        } else if (receipt.status() == Receipt.Status.REFUSED && !channel.hasPublishedOnlyOne()) {
            int half = unconfirmed.size() / 2;
            publishApart(exchange, unconfirmed.subList(0, half));
            publishApart(exchange, unconfirmed.subList(half, unconfirmed.size()));
        } else {
            if (receipt.status() == Receipt.Status.TOPIC_UNAVAILABLE) {
                unavailable.put(exchange, receipt);
            }
            Pending.answer(unconfirmed, receipt);
        }
    }

    /** A refusal closes the channel and names no message. So the suspects are sent again in halves, each on a channel of its own. */
    private void publishApart(String exchange, List<Pending> suspects) {
        if (!suspects.isEmpty()) {
            open(
                    Lookup.REPEATED,
                    exchange,
                    opened -> {
                        forSuspects.add(opened);
                        publishOn(opened, suspects);
                    },
                    receipt -> Pending.answer(suspects, receipt));
        }
    }

    private Receipt lost(Exception failure) {
        channels.cutAfter(Duration.ZERO);
        return Receipt.outage(errors.outage(failure));
    }

    private void retireUnneeded() {
        Stream.concat(
                        forSuspects.stream().filter(ConfirmedChannel::isIdle),
                        kept.values().stream()
                                .filter(ConfirmedChannel::isIdle)
                                .limit(Math.max(0, kept.size() + 1 - channels.maxKept())))
                .toList()
                .forEach(this::retire);
    }

    private void retire(ConfirmedChannel channel) {
        kept.remove(channel.exchange(), channel);
        forSuspects.remove(channel);
        channels.retire(channel);
    }

    /**
     * A queue may never confirm, as when it has lost its quorum. Closing its channel frees the messages. A ping meanwhile shows that the
     * trouble is that queue's, and not the whole broker's.
     */
    private void check() {
        var busy = Stream.concat(kept.values().stream(), forSuspects.stream())
                .filter(channel -> !channel.isIdle())
                .toList();
        busy.stream().filter(ConfirmedChannel::isOverdue).forEach(this::retire);
        retireUnneeded();
        if (channels.isOpen()) {
            thread.lookUp(
                    Lookup.REPEATED,
                    () -> {
                        channels.closeRetired();
                        if (!busy.isEmpty() && !channels.wasHeardWithin(CHECK_INTERVAL)) {
                            channels.ping();
                        }
                        return true;
                    },
                    done -> thread.schedule(CHECK_INTERVAL, this::check),
                    failure -> channels.cutAfter(Duration.ZERO));
        }
    }
}
