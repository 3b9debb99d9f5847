package io.evenkeel.pattern.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.evenkeel.infra.async.Refusal;
import io.evenkeel.infra.data.Json;
import io.evenkeel.infra.data.Utf8;
import io.evenkeel.infra.destination.Message;
import io.vertx.core.buffer.Buffer;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row of the outbox, as its writer left it.
 *
 * @param attempts how often the message has been refused
 */
record OutboxRow(
        long id,
        int shard,
        long fingerprint,
        int attempts,
        Lane lane,
        Buffer messageId,
        Buffer type,
        Buffer contentType,
        Instant createdAt,
        @Nullable Buffer headers,
        Buffer payload) {

    String topic() {
        return lane.topic().toString(UTF_8);
    }

    /** Throws a {@link Refusal} if the row cannot be a message. */
    Message message() {
        return new Message(
                Utf8.strictly("topic", lane.topic()),
                lane.key(),
                Utf8.strictly("message_id", messageId),
                Utf8.strictly("type", type),
                createdAt,
                Utf8.strictly("content_type", contentType),
                headers == null ? Map.of() : parse(headers),
                payload);
    }

    private static Map<String, String> parse(Buffer headers) {
        JsonNode object;
        try {
            object = Json.tree(headers);
        } catch (Json.Unreadable e) {
            throw Refusal.invalid("The headers column is not JSON: " + e.getMessage());
        }
        if (!object.isObject() && !object.isNull()) {
            throw Refusal.invalid("The headers column is not a JSON object");
        }
        var parsed = new LinkedHashMap<String, String>();
        for (var header : object.properties()) {
            var value = header.getValue();
            if (!value.isNull()) {
                parsed.put(header.getKey(), value.isTextual() ? value.textValue() : value.toString());
            }
        }
        return parsed;
    }
}
