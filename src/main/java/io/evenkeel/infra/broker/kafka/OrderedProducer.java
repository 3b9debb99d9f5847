package io.evenkeel.infra.broker.kafka;

import io.evenkeel.infra.async.ErrorKind;
import io.evenkeel.infra.broker.BlockingClient;
import io.evenkeel.infra.destination.Receipt;
import io.evenkeel.infra.destination.Receipts;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;

/**
 * Stores the records of each partition in order, or stops. Kafka's producer, idempotent or not, goes on with the next batch when one
 * has failed for good. So this one is closed from that batch's callback, which runs on the thread that would send the next.
 */
final class OrderedProducer {
    private static final Receipt STOPPED =
            Receipt.outage(ErrorKind.BROKER_UNREACHABLE, "Stopped at a record that failed");

    private final BlockingClient<Producer<byte[], byte[]>> producer;

    OrderedProducer(Vertx vertx, KafkaSettings settings) {
        this.producer = new BlockingClient<>(
                vertx,
                settings.toString(),
                () -> new KafkaProducer<>(settings.orderedProducer()),
                client -> client.close(Duration.ZERO));
    }

    Future<List<Receipt>> send(List<ProducerRecord<byte[], byte[]>> records) {
        return producer.start(client -> handOver(client, records));
    }

    Future<Void> close() {
        return producer.close();
    }

    private CompletableFuture<List<Receipt>> handOver(
            Producer<byte[], byte[]> client, List<ProducerRecord<byte[], byte[]>> records) {
        var receipts = new Receipts(records.size());
        var caller = Thread.currentThread();
        var failed = new AtomicBoolean();
        var closed = new AtomicBoolean();
        int next = 0;
        try {
            for (; next < records.size() && !failed.get(); next++) {
                int index = next;
                var unused = client.send(records.get(index), (stored, failure) -> {
                    if (failure != null) {
                        failed.set(true);
                        // On the caller's thread the record was not even taken, as by a producer that is still
                        // connecting. Those before it may go on.
                        if (!caller.equals(Thread.currentThread()) && !closed.getAndSet(true)) {
                            abort(client);
                        }
                    }
                    receipts.set(index, failure == null ? Receipt.ACKNOWLEDGED : STOPPED);
                });
            }
        } catch (IllegalStateException | KafkaException broken) {
            abort(client);
        }
        IntStream.range(next, records.size()).forEach(unsent -> receipts.set(unsent, STOPPED));
        return receipts.all();
    }

    private void abort(Producer<byte[], byte[]> client) {
        producer.forget(client);
        client.close(Duration.ZERO);
    }
}
