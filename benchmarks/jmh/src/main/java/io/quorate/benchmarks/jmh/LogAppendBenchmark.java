package io.quorate.benchmarks.jmh;

import io.quorate.atomicfiles.FileTrees;
import io.quorate.durability.files.FileStorageProvider;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LockedBatch;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.storage.ConsensusLog;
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
public class LogAppendBenchmark extends JmhDefaults implements ConsensusLog.Listener {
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
        StorageProvider.StorageLocation location = new StorageProvider.StorageLocation(
                JmhSamples.CLUSTER, 0, root.resolve("log"), root.resolve("checkpoints"));
        provider.format(location);
        storage = provider.open(location, true);
        storage.log().listen(this);
        bundle = JmhSamples.bundle(JmhSamples.requests(1, bytes));
    }

    @TearDown
    public void close() throws IOException {
        storage.close();
        FileTrees.delete(root);
    }

    @Benchmark
    public void appendAndSync() throws InterruptedException {
        ConsensusLog log = storage.log();
        Batch batch = JmhSamples.batch(++instance, bundle);
        VoteSubject write = new VoteSubject(VoteSubject.Kind.WRITE, 0, 0, instance, batch.digest());
        log.append(new LogRecord.Proposed(batch));
        log.append(new LogRecord.Locked(new LockedBatch(batch, new QuorumCertificate(write, List.of()))));
        log.sync();
        if (heard.take() instanceof IOException failure) {
            throw new UncheckedIOException(failure);
        }
        log.append(new LogRecord.Decided(
                new Decision(batch, new QuorumCertificate(write.as(VoteSubject.Kind.ACCEPT), List.of()))));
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
