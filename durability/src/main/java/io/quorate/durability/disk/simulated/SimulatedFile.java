package io.quorate.durability.disk.simulated;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.random.RandomGenerator;

/**
 * A simulated file: the bytes that a process sees, and the older bytes to which a power cut could revert each unsynced
 * sector.
 */
final class SimulatedFile {
    private static final int SECTOR_BYTES = 512;

    private static final byte[] ZEROS = new byte[SECTOR_BYTES];

    /** The sectors that are not durable. */
    private final BitSet changed = new BitSet();

    /**
     * The durable bytes of each changed sector. A sector beyond the file's old end has no entry, and reverts to zeros.
     */
    private final Map<Integer, byte[]> durable = new HashMap<>();

    /** The sectors that the next sync stores. A failed sync leaves some out for good, until they are written again. */
    private final BitSet dirty = new BitSet();

    private byte[] bytes = new byte[0];
    private int size;
    private int durableSize;

    int size() {
        return size;
    }

    void read(ByteBuffer into, long offset) {
        if (offset < size) {
            into.put(bytes, (int) offset, (int) Math.min(into.remaining(), size - offset));
        }
    }

    void write(ByteBuffer from, int offset, int count) {
        if (count > 0) {
            touch(offset, offset + count);
            from.get(bytes, offset, count);
            size = Math.max(size, offset + count);
        }
    }

    void truncate(long newSize) {
        if (newSize < size) {
            touch((int) newSize, size);
            Arrays.fill(bytes, (int) newSize, size, (byte) 0);
            size = (int) newSize;
        }
    }

    private void touch(int from, int to) {
        int end = (to + SECTOR_BYTES - 1) / SECTOR_BYTES;
        if (end * SECTOR_BYTES > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(end * SECTOR_BYTES, 2 * bytes.length));
        }
        for (int sector = from / SECTOR_BYTES; sector < end && sector * SECTOR_BYTES < size; sector++) {
            if (!changed.get(sector)) {
                int start = sector * SECTOR_BYTES;
                durable.put(sector, Arrays.copyOfRange(bytes, start, start + SECTOR_BYTES));
            }
        }
        changed.set(from / SECTOR_BYTES, end);
        dirty.set(from / SECTOR_BYTES, end);
    }

    void sync() {
        durable.keySet().removeIf(dirty::get);
        changed.andNot(dirty);
        dirty.clear();
        durableSize = size;
    }

    /**
     * May make later syncs skip the unsynced sectors. As on Linux, their new bytes can still be read until the power is
     * cut.
     */
    void failSync(RandomGenerator random) {
        if (random.nextBoolean()) {
            dirty.clear();
        }
    }

    void powerCut(RandomGenerator random) {
        // The odds vary, or else a long write would hardly ever survive whole or vanish whole.
        int keptInEight = random.nextInt(9);
        changed.stream().forEach(sector -> {
            if (random.nextInt(8) >= keptInEight) {
                byte[] old = durable.getOrDefault(sector, ZEROS);
                int kept = random.nextInt(4) == 0 ? random.nextInt(SECTOR_BYTES) : 0;
                System.arraycopy(old, kept, bytes, sector * SECTOR_BYTES + kept, SECTOR_BYTES - kept);
            }
        });
        if (size != durableSize && random.nextInt(8) >= keptInEight) {
            size = random.nextInt(Math.min(size, durableSize), Math.max(size, durableSize) + 1);
        }
        Arrays.fill(bytes, size, bytes.length, (byte) 0);
        durable.clear();
        changed.clear();
        dirty.clear();
        durableSize = size;
    }

    /** The length without the zeros at the end, which stand for space that was never used. */
    int writtenBytes() {
        int end = size;
        while (end > 0 && bytes[end - 1] == 0) {
            end--;
        }
        return end;
    }

    void flip(int offset, int bit) {
        bytes[offset] ^= (byte) (1 << bit);
        if (changed.get(offset / SECTOR_BYTES)) {
            byte[] old = durable.computeIfAbsent(offset / SECTOR_BYTES, sector -> ZEROS.clone());
            old[offset % SECTOR_BYTES] ^= (byte) (1 << bit);
        }
    }
}
