package io.quorate.durability.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.crypto.Digest;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;
import io.quorate.storage.ConsensusLog;
import io.quorate.storage.Storage;
import io.quorate.storage.StorageProvider;
import io.quorate.storage.StorageProvider.StorageLocation;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Measures the real disk, and tries sizes that are too large for every build. It runs only when it is named. */
class StorageBenchmark {
    private final StorageProvider provider = new FileStorageProvider();
    private final BlockingQueue<Object> heard = new LinkedBlockingQueue<>();
    private StorageLocation location;
    private Storage storage;
    private long instance;

    @BeforeEach
    void open(@TempDir Path root) {
        location = StorageSamples.place(root);
        provider.format(location);
        reopen();
    }

    @AfterEach
    void close() {
        storage.close();
    }

    private void reopen() {
        if (storage != null) {
            storage.close();
        }
        long start = System.nanoTime();
        storage = provider.open(location, true);
        storage.log().listen(new QueueingLogListener(heard));
        System.out.printf("  opened %d instances in %d ms%n", instance, (System.nanoTime() - start) / 1_000_000);
    }

    /** Logs instances one after another, as ordering does, and reports the time from each lock to its sync. */
    private void measure(String title, int payloadBytes, int period, BooleanSupplier more) throws InterruptedException {
        Batch model = StorageSamples.batch(1, StorageSamples.bytes(1, payloadBytes));
        ConsensusLog log = storage.log();
        List<Long> micros = new ArrayList<>();
        long start = System.nanoTime();
        while (more.getAsBoolean()) {
            List<Digest> bundles = model.header().bundles();
            Batch batch = new Batch(
                    new BatchHeader(StorageSamples.CLUSTER, ++instance, Digest.ZERO, 0, 0, bundles, null),
                    model.bundles());
            long before = System.nanoTime();
            log.append(new LogRecord.Proposed(batch));
            long ticket = log.append(StorageSamples.locked(batch, 0));
            log.sync();
            Object answer = heard.take();
            micros.add((System.nanoTime() - before) / 1000);
            assertThat(answer).isEqualTo(ticket);
            log.append(StorageSamples.decided(batch));
            if (instance % period == 0) {
                log.discardThrough(instance - period);
            }
        }
        int count = micros.size();
        double megabytesPerSecond = 1000.0 * count * payloadBytes / (System.nanoTime() - start);
        Collections.sort(micros);
        System.out.printf(
                "%s: %d syncs, median %d us, p99 %d us, longest %d us, %.0f MB/s%n",
                title,
                count,
                micros.get(count / 2),
                micros.get(count * 99 / 100),
                micros.get(count - 1),
                megabytesPerSecond);
    }

    private BooleanSupplier instances(int count) {
        long last = instance + count;
        return () -> instance < last;
    }

    @Test
    void smallBatches() throws InterruptedException {
        measure("100 bytes, warming up", 100, 5000, instances(10_000));
        measure("100 bytes", 100, 5000, instances(10_000));
    }

    @Test
    void largeBatches() throws InterruptedException {
        measure("1 MB, new segments", 1_000_000, 250, instances(600));
        measure("1 MB, recycled segments", 1_000_000, 250, instances(3000));
        reopen();
    }

    @Test
    void theLargestBatch() throws InterruptedException {
        measure("256 MiB", ProtocolLimits.REQUEST_BYTES, 10, instances(1));
        reopen();
        assertThat(storage.log().decision(1).batch().size()).isGreaterThan(ProtocolLimits.REQUEST_BYTES);
    }

    @Test
    void smallBatchesBesideACheckpointPastTwoGibibytes() throws Exception {
        byte[] part = StorageSamples.bytes(1, ProtocolLimits.MIB);
        Checkpoint checkpoint = new Checkpoint(Digest.ZERO, 2100L * part.length, null, List.of());
        beside("writing 2.2 GB", () -> {
            try (CheckpointStore.Draft draft = storage.checkpoints().create()) {
                for (int i = 0; i < 2100; i++) {
                    draft.out().write(part);
                }
                draft.publish(checkpoint);
            }
        });
        reopen();
        try (InputStream in = storage.checkpoints().read(checkpoint, checkpoint.bytes() - part.length)) {
            assertThat(in.readAllBytes()).isEqualTo(part);
        }
        beside("deleting 2.2 GB", () -> storage.checkpoints().discard(checkpoint));
    }

    private interface Work {
        void run() throws IOException;
    }

    private void beside(String title, Work work) throws Exception {
        FutureTask<Long> task = new FutureTask<>(() -> {
            long start = System.nanoTime();
            work.run();
            return (System.nanoTime() - start) / 1_000_000;
        });
        new Thread(task).start();
        measure("100 bytes while " + title, 100, 5000, () -> !task.isDone());
        System.out.printf("  %s took %d ms%n", title, task.get());
    }
}
