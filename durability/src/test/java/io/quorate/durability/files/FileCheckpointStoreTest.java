package io.quorate.durability.files;

import static io.quorate.durability.files.SimulatedStorage.PLACE;
import static io.quorate.durability.files.StorageSamples.publish;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FileCheckpointStoreTest {
    private static final int BLOCK_BYTES = 65_536;

    private final SimulatedStorage machine = new SimulatedStorage(1, 1024);

    @BeforeEach
    void open() {
        machine.open(true);
    }

    private CheckpointStore checkpoints() {
        return machine.storage.checkpoints();
    }

    private byte[] read(Checkpoint checkpoint, long offset) throws IOException {
        try (InputStream in = checkpoints().read(checkpoint, offset)) {
            return in.readAllBytes();
        }
    }

    @Test
    void statesOfAnyLengthAreReadFromAnyOffset() throws IOException {
        for (int length : new int[] {0, 1, BLOCK_BYTES - 1, BLOCK_BYTES, BLOCK_BYTES + 1, 3 * BLOCK_BYTES}) {
            byte[] state = StorageSamples.bytes(length, length);
            Checkpoint checkpoint = StorageSamples.checkpoint(length, state);
            try (CheckpointStore.Draft draft = checkpoints().create()) {
                for (byte value : state) {
                    draft.out().write(value);
                }
                assertThat(draft.read(0)).hasBinaryContent(state);
                draft.publish(checkpoint);
            }
            machine.disk.powerCut();
            machine.open(true);
            assertThat(checkpoints().list().get(0).toBytes()).isEqualTo(checkpoint.toBytes());
            for (int offset : new int[] {0, length / 3, length / 2, length}) {
                assertThat(read(checkpoint, offset)).isEqualTo(Arrays.copyOfRange(state, offset, length));
            }
        }
    }

    @Test
    void aCheckpointIsReplacedOnADiskThatRefusesToRenameOverAnOpenFile() throws IOException {
        publish(checkpoints(), 3, new byte[] {1});
        machine.disk.refuseRenamingOverOpenFiles();
        assertThat(read(publish(checkpoints(), 3, new byte[] {2}), 0)).containsExactly(2);
    }

    @Test
    void aReplacedCheckpointCanBeNeitherReadNorDiscarded() throws IOException {
        Checkpoint old = publish(checkpoints(), 3, new byte[] {1});
        Checkpoint replacement = publish(checkpoints(), 3, new byte[] {2});
        checkpoints().discard(old);
        assertThatThrownBy(() -> read(old, 0)).isInstanceOf(IOException.class);
        assertThat(read(replacement, 0)).containsExactly(2);
        checkpoints().discard(replacement);
        checkpoints().create().close();
        assertThat(machine.disk.list(PLACE.checkpointDirectory())).containsExactly("lock");
    }

    @Test
    void everyFlippedBitIsFoundAndTheFileGoesOnceSuperseded() throws IOException {
        Checkpoint checkpoint = publish(checkpoints(), 3, StorageSamples.bytes(1, 100));
        Path file = machine.files(PLACE.checkpointDirectory(), ".checkpoint").get(0);
        Map<Path, ByteBuffer> image = machine.image();
        for (int offset = 0; offset < image.get(file).capacity(); offset++) {
            machine.restore(image);
            machine.flip(file, offset);
            machine.open(true);
            assertThat(checkpoints().list()).hasSize(offset >= 64 && offset < 168 ? 1 : 0);
            assertThatThrownBy(() -> checkpoints().read(checkpoint, 0).read()).isInstanceOf(IOException.class);
        }
        publish(checkpoints(), 4, new byte[1]);
        assertThat(machine.image()).doesNotContainKey(file);
    }

    @Test
    void aCheckpointThatIsCutShortIsLeftOut() throws IOException {
        publish(checkpoints(), 3, StorageSamples.bytes(1, 100));
        Path file = machine.files(PLACE.checkpointDirectory(), ".checkpoint").get(0);
        byte[] whole = machine.read(file);
        for (int length = 0; length < whole.length; length++) {
            machine.replace(file, Arrays.copyOf(whole, length));
            machine.killAndOpen();
            assertThat(checkpoints().list()).isEmpty();
        }
    }

    @Test
    void aDraftThatMetAFullDiskIsNeverPublished() throws IOException {
        Checkpoint last = publish(checkpoints(), 1, new byte[] {1});
        byte[] state = new byte[BLOCK_BYTES];
        machine.disk.capacity(30_000);
        try (CheckpointStore.Draft draft = checkpoints().create()) {
            assertThatThrownBy(() -> draft.out().write(state)).hasMessageContainingAll("No space left", ".draft");
            machine.disk.capacity(Long.MAX_VALUE);
            assertThatThrownBy(() -> draft.publish(StorageSamples.checkpoint(2, state)))
                    .hasMessageContaining("No space left");
        }
        assertThat(read(last, 0)).containsExactly(1);
        assertThat(machine.disk.list(PLACE.checkpointDirectory())).hasSize(2);
    }

    @Property(tries = 300, seed = "1")
    void aCrashAtAnyPointLeavesWholeCheckpointsAndTheLastPublished(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        SimulatedStorage crashing = new SimulatedStorage(seed, 1024);
        crashing.open(true);
        crashing.disk.failAfter(random.nextInt(60));
        long published = -1;
        try {
            for (int i = 0; ; i++) {
                CheckpointStore checkpoints = crashing.storage.checkpoints();
                published = publish(checkpoints, i / 2, StorageSamples.bytes(i, random.nextInt(100_000)))
                        .instance();
                for (Checkpoint old : checkpoints.list().stream().skip(2).toList()) {
                    checkpoints.discard(old);
                }
            }
        } catch (IOException e) {
            crashing.disk.powerCut();
        }
        try (StorageInspection inspection = StorageInspection.open(crashing.disk, PLACE)) {
            assertThat(inspection.damage()).isEmpty();
            inspection
                    .checkpoints()
                    .forEach(found ->
                            assertThat(inspection.verify(found, done -> {})).isEmpty());
        }
        crashing.open(true);
        assertThat(crashing.storage.checkpoints().list().stream()
                        .mapToLong(Checkpoint::instance)
                        .max()
                        .orElse(-1))
                .isBetween(published, published + 1);
        assertThat(crashing.files(PLACE.checkpointDirectory(), ".draft")).isEmpty();
    }
}
