package io.quorate.benchmarks.jmh;

import io.quorate.atomic.FileTrees;
import io.quorate.chain.Batch;
import io.quorate.chain.Bundle;
import io.quorate.chain.Certificate;
import io.quorate.chain.Decision;
import io.quorate.chain.Lock;
import io.quorate.chain.Subject;
import io.quorate.durability.files.FileStorageProvider;
import io.quorate.storage.Log;
import io.quorate.storage.LogRecord;
import io.quorate.storage.Storage;
import io.quorate.storage.StorageProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** Measures appending one instance's records to a real log in the temporary folder, including the wait for the sync. */
@SuppressWarnings("NullAway.Init") // JMH calls the setup.
public class LogAppend extends Defaults implements Log.Listener {
    private static final int KEPT_INSTANCES = 100;

    @Param({"100", "1000000"})
    public int bytes;

    private final BlockingQueue<Object> heard = new ArrayBlockingQueue<>(16);
    private Path root;
    private Storage storage;
    private Bundle bundle;
    private long instance;

    @Setup
    public void open() throws IOException {
        root = Files.createTempDirectory("quorate-jmh-");
        StorageProvider provider = new FileStorageProvider();
        StorageProvider.Place place =
                new StorageProvider.Place(Samples.CLUSTER, 0, root.resolve("log"), root.resolve("checkpoints"));
        provider.format(place);
        storage = provider.open(place, true);
        storage.log().listen(this);
        bundle = Samples.bundle(Samples.requests(1, bytes));
    }

    @TearDown
    public void close() throws IOException {
        storage.close();
        FileTrees.delete(root);
    }

    @Benchmark
    public void appendAndSync() throws InterruptedException {
        Log log = storage.log();
        Batch batch = Samples.batch(++instance, bundle);
        Subject write = new Subject(Subject.Kind.WRITE, 0, 0, instance, batch.digest());
        log.append(new LogRecord.Proposed(batch));
        log.append(new LogRecord.Locked(new Lock(batch, new Certificate(write, List.of()))));
        log.sync();
        if (heard.take() instanceof IOException failure) {
            throw new UncheckedIOException(failure);
        }
        log.append(
                new LogRecord.Decided(new Decision(batch, new Certificate(write.as(Subject.Kind.ACCEPT), List.of()))));
        if (instance % KEPT_INSTANCES == 0) {
            log.discardThrough(instance - KEPT_INSTANCES);
        }
    }

    @Override
    public void onSynced(long ticket) {
        heard.add(ticket);
    }

    @Override
    public void onFailure(IOException cause) {
        heard.add(cause);
    }
}
