package io.quorate.durability.files;

import static io.quorate.durability.files.StorageSamples.describe;
import static io.quorate.durability.files.StorageSamples.hash;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.ConfigurationException;
import io.quorate.crypto.Digest;
import io.quorate.durability.disk.RealDisk;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.VotingState;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.ConsensusLog;
import io.quorate.storage.Storage;
import io.quorate.storage.StorageProvider;
import io.quorate.storage.StorageProvider.StorageLocation;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The production provider, with its threads, on the machine's own disk. */
class RealStorageTest {
    private final StorageProvider provider =
            ServiceLoader.load(StorageProvider.class).findFirst().orElseThrow();
    private final BlockingQueue<Object> heard = new LinkedBlockingQueue<>();
    private StorageLocation location;

    @BeforeEach
    void format(@TempDir Path root) {
        location = StorageSamples.place(root.resolve("data"));
        provider.format(location);
    }

    @Test
    void decisionsOfAllSizesOutliveTheirProcessAndItsThreadsDoNot() throws InterruptedException {
        Map<Long, String> decisions = new TreeMap<>();
        VotingState votes = VotingState.NONE;
        try (Storage storage = provider.open(location, true)) {
            ConsensusLog log = storage.log();
            log.listen(new QueueingLogListener(heard));
            assertThat(log.recovered()).isEqualTo(VotingState.NONE);
            for (long instance = 1; instance <= 200; instance++) {
                int bytes = instance == 150 ? 40 * ProtocolLimits.MIB : (int) (instance * instance * 5);
                Batch batch = StorageSamples.batch(instance, StorageSamples.bytes(instance, bytes));
                log.append(new LogRecord.Proposed(batch));
                long ticket = log.append(StorageSamples.locked(batch, 0));
                log.sync();
                assertThat(heard.take()).isEqualTo(ticket);
                LogRecord.Decided decided = StorageSamples.decided(batch);
                log.append(decided);
                votes = votes.after(decided);
                decisions.put(instance, hash(decided.decision()));
                log.discardThrough(Math.min(100, instance - 20));
            }
            Thread.currentThread().interrupt();
        }
        assertThat(Thread.interrupted()).isTrue();
        assertThat(Thread.getAllStackTraces().keySet())
                .extracting(Thread::getName)
                .doesNotContain("quorate-5-log", "quorate-5-segments");
        try (Storage storage = provider.open(location, false)) {
            assertThat(describe(storage.log().recovered())).isEqualTo(describe(votes));
            for (long instance = 101; instance <= 200; instance++) {
                assertThat(hash(storage.log().decision(instance))).isEqualTo(decisions.get(instance));
            }
        }
    }

    @Test
    void aRecordIsWrittenWithoutASync() throws InterruptedException {
        try (Storage storage = provider.open(location, true)) {
            storage.log().listen(new QueueingLogListener(heard));
            storage.log().append(new LogRecord.Proposed(StorageSamples.batch(1, new byte[10])));
            while (storage.log().backlogBytes() > 0) {
                assertThat(heard.poll(1, TimeUnit.MILLISECONDS)).isNull();
            }
        }
    }

    @Test
    @Tag("acceptance")
    void aDirectoryInUseIsRefusedUntilItIsClosed() throws IOException, InterruptedException {
        try (Storage storage = provider.open(location, true)) {
            assertThatThrownBy(() -> provider.open(location, true))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContainingAll(location.logDirectory().toString(), "locked");
            assertThatThrownBy(() -> StorageInspection.open(new RealDisk(), location))
                    .hasMessageContaining("locked");
            // The refusals above must not have dropped the lock.
            assertThat(openInAnotherProcess()).contains("is locked");
        }
        try (StorageInspection inspection = StorageInspection.open(new RealDisk(), location)) {
            assertThat(inspection.damage()).isEmpty();
        }
    }

    private String openInAnotherProcess() throws IOException, InterruptedException {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Opener.class.getName(),
                        location.logDirectory().getParent().toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        process.waitFor();
        return output;
    }

    static final class Opener {
        private Opener() {}

        public static void main(String[] arguments) {
            new FileStorageProvider()
                    .open(StorageSamples.place(Path.of(arguments[0])), true)
                    .close();
        }
    }

    @Test
    void aFileInPlaceOfADirectoryIsRefused() throws IOException {
        Path file = Files.createFile(location.logDirectory().resolveSibling("file"));
        StorageLocation wrong =
                new StorageLocation(location.clusterId(), location.replica(), file, location.checkpointDirectory());
        assertThatThrownBy(() -> provider.format(wrong)).isInstanceOf(ConfigurationException.class);
        assertThatThrownBy(() -> provider.open(wrong, true))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(file.toString());
    }

    @Test
    void aLargeCheckpointIsWrittenReplacedAndDeleted() throws IOException {
        byte[] state = StorageSamples.bytes(1, 20 * ProtocolLimits.MIB);
        try (Storage storage = provider.open(location, true)) {
            StorageSamples.publish(storage.checkpoints(), 9, new byte[state.length]);
            Checkpoint checkpoint = StorageSamples.publish(storage.checkpoints(), 9, state);
            try (InputStream in = storage.checkpoints().read(checkpoint, 0)) {
                assertThat(Digest.of(in.readAllBytes())).isEqualTo(checkpoint.digest());
            }
            storage.checkpoints().discard(checkpoint);
            storage.checkpoints().create();
        }
        assertThat(new RealDisk().list(location.checkpointDirectory())).containsExactly("lock");
    }
}
