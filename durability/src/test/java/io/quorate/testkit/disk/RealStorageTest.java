package io.quorate.testkit.disk;

import static io.quorate.testkit.disk.Samples.describe;
import static io.quorate.testkit.disk.Samples.hash;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.ConfigurationException;
import io.quorate.chain.Batch;
import io.quorate.chain.Limits;
import io.quorate.crypto.Digest;
import io.quorate.durability.disk.RealDisk;
import io.quorate.durability.files.FileStorageProvider;
import io.quorate.durability.files.Inspection;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.Log;
import io.quorate.storage.LogRecord;
import io.quorate.storage.Storage;
import io.quorate.storage.StorageProvider;
import io.quorate.storage.StorageProvider.Place;
import io.quorate.storage.Votes;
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
class RealStorageTest implements Log.Listener {
    private final StorageProvider provider =
            ServiceLoader.load(StorageProvider.class).findFirst().orElseThrow();
    private final BlockingQueue<Object> heard = new LinkedBlockingQueue<>();
    private Place place;

    @BeforeEach
    void format(@TempDir Path root) {
        place = Samples.place(root.resolve("data"));
        provider.format(place);
    }

    @Override
    public void onSynced(long ticket) {
        heard.add(ticket);
    }

    @Override
    public void onFailure(IOException cause) {
        heard.add(cause);
    }

    @Test
    void decisionsOfAllSizesOutliveTheirProcessAndItsThreadsDoNot() throws InterruptedException {
        Map<Long, String> decisions = new TreeMap<>();
        Votes votes = Votes.NONE;
        try (Storage storage = provider.open(place, true)) {
            Log log = storage.log();
            log.listen(this);
            assertThat(log.recovered()).isEqualTo(Votes.NONE);
            for (long instance = 1; instance <= 200; instance++) {
                int bytes = instance == 150 ? 40 * Limits.MIB : (int) (instance * instance * 5);
                Batch batch = Samples.batch(instance, Samples.bytes(instance, bytes));
                log.append(new LogRecord.Proposed(batch));
                long ticket = log.append(Samples.locked(batch, 0));
                log.sync();
                assertThat(heard.take()).isEqualTo(ticket);
                LogRecord.Decided decided = Samples.decided(batch);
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
        try (Storage storage = provider.open(place, false)) {
            assertThat(describe(storage.log().recovered())).isEqualTo(describe(votes));
            for (long instance = 101; instance <= 200; instance++) {
                assertThat(hash(storage.log().decision(instance))).isEqualTo(decisions.get(instance));
            }
        }
    }

    @Test
    void aRecordIsWrittenWithoutASync() throws InterruptedException {
        try (Storage storage = provider.open(place, true)) {
            storage.log().listen(this);
            storage.log().append(new LogRecord.Proposed(Samples.batch(1, new byte[10])));
            while (storage.log().backlogBytes() > 0) {
                assertThat(heard.poll(1, TimeUnit.MILLISECONDS)).isNull();
            }
        }
    }

    @Test
    @Tag("acceptance")
    void aDirectoryInUseIsRefusedUntilItIsClosed() throws IOException, InterruptedException {
        try (Storage storage = provider.open(place, true)) {
            assertThatThrownBy(() -> provider.open(place, true))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContainingAll(place.logDirectory().toString(), "locked");
            assertThatThrownBy(() -> Inspection.open(new RealDisk(), place)).hasMessageContaining("locked");
            // The refusals above must not have dropped the lock.
            assertThat(openInAnotherProcess()).contains("is locked");
        }
        try (Inspection inspection = Inspection.open(new RealDisk(), place)) {
            assertThat(inspection.damage()).isEmpty();
        }
    }

    private String openInAnotherProcess() throws IOException, InterruptedException {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Opener.class.getName(),
                        place.logDirectory().getParent().toString())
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
                    .open(Samples.place(Path.of(arguments[0])), true)
                    .close();
        }
    }

    @Test
    void aFileInPlaceOfADirectoryIsRefused() throws IOException {
        Path file = Files.createFile(place.logDirectory().resolveSibling("file"));
        Place wrong = new Place(place.clusterId(), place.replica(), file, place.checkpointDirectory());
        assertThatThrownBy(() -> provider.format(wrong)).isInstanceOf(ConfigurationException.class);
        assertThatThrownBy(() -> provider.open(wrong, true))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(file.toString());
    }

    @Test
    void aLargeCheckpointIsWrittenReplacedAndDeleted() throws IOException {
        byte[] state = Samples.bytes(1, 20 * Limits.MIB);
        try (Storage storage = provider.open(place, true)) {
            Samples.publish(storage.checkpoints(), 9, new byte[state.length]);
            Checkpoint checkpoint = Samples.publish(storage.checkpoints(), 9, state);
            try (InputStream in = storage.checkpoints().read(checkpoint, 0)) {
                assertThat(Digest.of(in.readAllBytes())).isEqualTo(checkpoint.digest());
            }
            storage.checkpoints().discard(checkpoint);
            storage.checkpoints().create();
        }
        assertThat(new RealDisk().list(place.checkpointDirectory())).containsExactly("lock");
    }
}
