package io.quorate.durability.files;

import io.quorate.crypto.Digest;
import io.quorate.durability.disk.DiskFile;
import io.quorate.durability.disk.simulated.SimulatedDisk;
import io.quorate.durability.files.format.FileHeader;
import io.quorate.storage.StorageProvider.StorageLocation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.SplittableRandom;
import java.util.zip.CRC32C;

/** A replica's two directories on a simulated disk, whose files are set and read whole. */
public final class FuzzedDisk {
    public static final StorageLocation PLACE =
            new StorageLocation(new Digest(1, 2, 3, 4), 0, Path.of("log"), Path.of("checkpoints"));
    public static final int SEGMENT_BYTES = 1024;

    private static final int SALT_OFFSET = 52;

    public final SimulatedDisk disk = new SimulatedDisk(new SplittableRandom(1));
    private final Deque<Runnable> tasks = new ArrayDeque<>();

    public FileStorage open(boolean synced) {
        tasks.clear();
        return FileStorage.open(disk, PLACE, synced, SEGMENT_BYTES, tasks::add);
    }

    public void runTasks() {
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
    }

    public void write(Path path, byte[] bytes) throws IOException {
        disk.createDirectories(path.getParent());
        try (DiskFile file = disk.write(path)) {
            file.write(ByteBuffer.wrap(bytes), 0);
        }
    }

    public byte[] read(Path path) throws IOException {
        try (DiskFile file = disk.read(path)) {
            ByteBuffer bytes = ByteBuffer.allocate((int) file.size());
            file.read(bytes, 0);
            return bytes.array();
        }
    }

    /** Corrects the checksum of a file's header, and returns what computes the file's other checksums. */
    public static FileHeader fixHeader(ByteBuffer file) {
        CRC32C checksum = new CRC32C();
        checksum.update(file.slice(0, FileHeader.BYTES - Integer.BYTES));
        file.putInt(FileHeader.BYTES - Integer.BYTES, (int) checksum.getValue());
        return new FileHeader(0, 0, 0, file.getLong(SALT_OFFSET));
    }
}
