package io.quorate.durability.files;

import io.quorate.chain.Limits;
import io.quorate.durability.disk.Disk;
import io.quorate.durability.disk.RealDisk;
import io.quorate.storage.Storage;
import io.quorate.storage.StorageProvider;

/** Opens {@link FileStorage} on the machine's own file system, with real threads for the log. */
public final class FileStorageProvider implements StorageProvider {
    private static final int SEGMENT_BYTES = 32 * Limits.MIB;

    private final Disk disk = new RealDisk();

    /** For {@link java.util.ServiceLoader}. */
    public FileStorageProvider() {}

    @Override
    public void format(Place place) {
        FileStorage.format(disk, place, SEGMENT_BYTES);
    }

    @Override
    public Storage open(Place place, boolean synced) {
        return FileStorage.start(disk, place, synced, SEGMENT_BYTES, new LogThreads(place.replica()));
    }
}
