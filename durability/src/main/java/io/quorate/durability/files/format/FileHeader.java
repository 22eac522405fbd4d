package io.quorate.durability.files.format;

import io.quorate.ConfigurationException;
import io.quorate.codec.ByteWriter;
import io.quorate.crypto.Digest;
import io.quorate.durability.disk.Disk;
import io.quorate.durability.disk.DiskFile;
import io.quorate.storage.StorageProvider.StorageLocation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The first 64 bytes of every log segment and checkpoint file. They name the cluster and replica that own the file, so
 * a replica refuses another's files. Every format version keeps the magic number, the version and the checksum at the
 * same offsets, so any release can tell an unknown version from damage.
 *
 * @param sequence a segment's number; 0 in a checkpoint
 * @param salt a random number that is part of every checksum in the file. It is new for each use of the file, so
 *     neither a record left from an earlier use nor a client's payload can pass for a valid record.
 */
public record FileHeader(int magic, int version, long sequence, long salt) {
    public static final int BYTES = 64;
    public static final int SEGMENT = 0x514c4f47; // "QLOG"
    public static final int CHECKPOINT = 0x51434b50; // "QCKP"
    /**
     * Version 2 has the layout of version 1, but its batches may hold announcements, which an earlier release would
     * take for damage.
     */
    private static final int VERSION = 2;

    private static final int CHECKED_BYTES = BYTES - Integer.BYTES;

    public static FileHeader fresh(int magic, long sequence, Disk disk) {
        // The top bits ensure that the salt plus an offset is never zero, so unwritten space cannot look like a record.
        return new FileHeader(magic, VERSION, sequence, (disk.randomLong() >>> 2) | (1L << 62));
    }

    public boolean isOfEarlierVersion() {
        return version < VERSION;
    }

    public void write(DiskFile file, StorageLocation location) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(BYTES);
        ByteWriter writer = ByteWriter.into(bytes).putInt(magic).putInt(version);
        writer.put(location.clusterId())
                .putInt(location.replica())
                .putLong(sequence)
                .putLong(salt);
        file.write(bytes.putInt(checksumOf(bytes)).flip(), 0);
    }

    /**
     * Reads a header, or returns null if it is damaged.
     *
     * @throws ConfigurationException if it is sound, and of another version or owner
     */
    public static @Nullable FileHeader read(Disk disk, Path path, int magic, StorageLocation location)
            throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(BYTES);
        try (DiskFile file = disk.read(path)) {
            file.read(bytes, 0);
        }
        if (bytes.hasRemaining()
                || bytes.getInt(CHECKED_BYTES) != checksumOf(bytes)
                || bytes.flip().getInt() != magic) {
            return null;
        }
        int version = bytes.getInt();
        if (version < 1 || version > VERSION) {
            throw new ConfigurationException(path + " has format version " + version
                    + ", and this release reads only 1 to " + VERSION + ". Run the release that wrote it.");
        }
        Digest clusterId = new Digest(bytes.getLong(), bytes.getLong(), bytes.getLong(), bytes.getLong());
        int replica = bytes.getInt();
        if (!clusterId.equals(location.clusterId())) {
            throw new ConfigurationException(path + " belongs to another cluster, " + clusterId + ", not to "
                    + location.clusterId() + ". Give this replica its own data directory.");
        }
        if (replica != location.replica()) {
            throw new ConfigurationException(path + " belongs to replica " + replica + ", not to replica "
                    + location.replica() + ". Give this replica its own data directory.");
        }
        return new FileHeader(magic, version, bytes.getLong(), bytes.getLong());
    }

    /**
     * Starts a checksum with the salt and the offset, so that the bytes are valid only at this place in this use of the
     * file.
     */
    public CRC32C checksumAt(long offset) {
        CRC32C checksum = new CRC32C();
        checksum.update(ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(salt)
                .putLong(offset)
                .flip());
        return checksum;
    }

    public int checksum(long offset, ByteBuffer bytes) {
        CRC32C checksum = checksumAt(offset);
        checksum.update(bytes);
        return (int) checksum.getValue();
    }

    private static int checksumOf(ByteBuffer header) {
        CRC32C checksum = new CRC32C();
        checksum.update(header.duplicate().clear().limit(CHECKED_BYTES));
        return (int) checksum.getValue();
    }
}
