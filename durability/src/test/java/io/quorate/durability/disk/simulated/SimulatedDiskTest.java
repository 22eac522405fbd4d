package io.quorate.durability.disk.simulated;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.durability.disk.DiskFile;
import io.quorate.durability.files.SimulatedStorage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SimulatedDiskTest {
    private static final Path DIRECTORY = Path.of("data");
    private static final Path FILE = DIRECTORY.resolve("file");

    private interface Fault {
        void strike(SimulatedDisk disk, DiskFile file) throws IOException;
    }

    /** What becomes of two sectors of ones that are overwritten with twos, as the first and last byte of each. */
    private static Set<String> outcomes(Fault fault) throws IOException {
        Set<String> outcomes = new TreeSet<>();
        for (int seed = 0; seed < 300; seed++) {
            SimulatedDisk disk = new SimulatedDisk(new SplittableRandom(seed));
            disk.createDirectories(DIRECTORY);
            DiskFile file = disk.write(FILE);
            byte[] bytes = new byte[1024];
            Arrays.fill(bytes, (byte) 1);
            file.write(ByteBuffer.wrap(bytes), 0);
            file.sync();
            disk.syncDirectory(DIRECTORY);
            Arrays.fill(bytes, (byte) 2);
            file.write(ByteBuffer.wrap(bytes), 0);
            fault.strike(disk, file);
            if (disk.list(DIRECTORY).contains("file")) {
                disk.read(FILE).read(ByteBuffer.wrap(bytes), 0);
                outcomes.add("" + bytes[0] + bytes[511] + bytes[512] + bytes[1023]);
            } else {
                outcomes.add("gone");
            }
        }
        return outcomes;
    }

    @Test
    void aPowerCutKeepsLosesTearsAndReordersUnsyncedSectors() throws IOException {
        assertThat(outcomes((disk, file) -> disk.powerCut())).contains("2222", "1111", "2111", "1122");
    }

    @Test
    void aKillKeepsUnsyncedBytesButNoHandle() throws IOException {
        assertThat(outcomes((disk, file) -> {
                    disk.killProcess();
                    assertThatThrownBy(file::sync).isInstanceOf(IOException.class);
                }))
                .containsExactly("2222");
    }

    @Test
    void aPowerCutKeepsSyncedBytesAndMayUndoADeletion() throws IOException {
        assertThat(outcomes((disk, file) -> {
                    file.sync();
                    disk.delete(FILE);
                    disk.powerCut();
                }))
                .containsExactly("2222", "gone");
    }

    @Test
    void aSyncAfterAFailedOneMayStoreNothing() throws IOException {
        assertThat(outcomes((disk, file) -> {
                    disk.failAfter(0);
                    assertThatThrownBy(file::sync).hasMessageContaining(FILE.toString());
                    disk.killProcess();
                    disk.write(FILE).sync();
                    disk.powerCut();
                }))
                .contains("2222", "1111");
    }

    @Test
    void oneSeedLeavesTheSameBytesTwice() throws IOException {
        List<Map<Path, ByteBuffer>> images = new ArrayList<>();
        for (int run = 0; run < 2; run++) {
            SimulatedStorage machine = new SimulatedStorage(7, 4096);
            machine.open(false);
            IntStream.range(0, 30).forEach(machine::decide);
            machine.disk.powerCut();
            machine.disk.flipBit(DIRECTORY);
            images.add(machine.image());
        }
        assertThat(images.get(0)).isEqualTo(images.get(1));
    }
}
