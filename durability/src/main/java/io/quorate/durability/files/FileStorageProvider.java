package io.quorate.durability.files;

import io.quorate.durability.disk.Disk;
import io.quorate.durability.disk.RealDisk;
import io.quorate.durability.files.log.LogThreads;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.storage.Storage;
import io.quorate.storage.StorageProvider;

/** Opens {@link FileStorage} on the machine's own file system, with real threads for the log. */
public final class FileStorageProvider implements StorageProvider {
    private static final int SEGMENT_BYTES = 32 * ProtocolLimits.MIB;

    private final Disk disk = new RealDisk();

    /** For {@link java.util.ServiceLoader}. */
    public FileStorageProvider() {}

    @Override
    public void format(StorageLocation location) {
        FileStorage.format(disk, location, SEGMENT_BYTES);
    }

    @Override
    public Storage open(StorageLocation location, boolean synced) {
        return FileStorage.start(disk, location, synced, SEGMENT_BYTES, new LogThreads(location.replica()));
    }
}
