package io.quorate.durability.files;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.quorate.protocol.vote.Decision;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

/** Records that pass their checksums and make no sense, as a faulty writer could leave them. */
class SenselessRecordsTest {
    private static final int FILE_HEADER_BYTES = 64;
    private static final int HEADER_BYTES = 48;

    private final SimulatedStorage machine = new SimulatedStorage(1, 4096);
    private final Path segment = machine.segments().get(0);
    private final List<Integer> records = new ArrayList<>();
    private final byte[] sound;

    SenselessRecordsTest() throws IOException {
        machine.open(true);
        machine.decide(10);
        machine.decide(10);
        machine.append(StorageSamples.locked(StorageSamples.batch(3, new byte[1]), 0));
        machine.sync();
        sound = machine.read(segment);
        for (int at = FILE_HEADER_BYTES; sound[at] != 0; at += HEADER_BYTES + paddedBodyBytes(at)) {
            records.add(at);
        }
    }

    @Test
    void noFieldMakesRecoveryCrashOrHandOutAnotherInstance() throws IOException {
        for (int record : records) {
            // The header between its mark and its checksums, and the position that starts a lock or a decision.
            for (int field : List.of(8, 12, 16, 20, 24, 28, 32, 36, 48, 52)) {
                for (int value : List.of(-1, 0, 1, 2, records.get(3), Integer.MAX_VALUE)) {
                    store(changed(record, field, value));
                    try {
                        machine.open(true);
                    } catch (UncheckedIOException refused) {
                        continue;
                    }
                    for (long instance = 1; instance <= 2; instance++) {
                        Decision decision = machine.log.decision(instance);
                        assertThat(decision == null ? instance : decision.instance())
                                .isEqualTo(instance);
                    }
                }
            }
        }
    }

    @Test
    void anchorsThatContradictTheLogAreALoss() throws IOException {
        store(changed(records.get(records.size() - 1), 32, 0));
        assertThat(machine.open(true).lost()).isTrue();
    }

    @Test
    void aLengthPastTheEndOfTheFileIsNotAllocated() throws IOException {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        machine.killAndOpen();
        int firstBatch = records.stream()
                .filter(at -> ByteBuffer.wrap(sound).getInt(at + 16) == 1)
                .findFirst()
                .orElseThrow();
        machine.replace(segment, changed(firstBatch, 20, 200 << 20));

        long before = threads.getCurrentThreadAllocatedBytes();
        assertThat(machine.log.decision(1)).isNull();
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(100 << 20);
    }

    private void store(byte[] bytes) throws IOException {
        machine.restore(Map.of(segment, ByteBuffer.wrap(bytes)));
    }

    private byte[] changed(int record, int field, int value) {
        ByteBuffer file = ByteBuffer.wrap(sound.clone()).putInt(record + field, value);
        file.putInt(record + 40, checksum(file, record, record + HEADER_BYTES, paddedBodyBytes(record)));
        return file.putInt(record + 44, checksum(file, record, record, 44)).array();
    }

    private int paddedBodyBytes(int record) {
        return (ByteBuffer.wrap(sound).getInt(record + 20) + 7) & -8;
    }

    private static int checksum(ByteBuffer file, int record, int from, int bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(ByteBuffer.allocate(16)
                .putLong(file.getLong(52))
                .putLong(record)
                .flip());
        checksum.update(file.slice(from, bytes));
        return (int) checksum.getValue();
    }
}
