package io.quorate.durability.files.checkpoints;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import io.quorate.durability.disk.Disk;
import io.quorate.durability.disk.DiskFile;
import io.quorate.durability.files.format.FileDamage;
import io.quorate.durability.files.format.FileHeader;
import io.quorate.durability.files.format.FileKind;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.StorageProvider.StorageLocation;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;

/**
 * The format of a published checkpoint's file: a header, the state in blocks that each end in a checksum, and a trailer
 * with the state's digest, size and proofs. The trailer comes last because the digest is known only once the state is
 * written.
 */
public record CheckpointFile(Path path, FileHeader header, Checkpoint checkpoint) {
    public static final int BLOCK_BYTES = 64 * 1024;
    static final int CHECKSUM_BYTES = Integer.BYTES;
    private static final int FOOTER_BYTES = Integer.BYTES + CHECKSUM_BYTES;
    private static final int MOST_TRAILER_BYTES = 256 * ProtocolLimits.MIB;

    /** The readable and the damaged checkpoints in a directory, by instance. */
    public record Found(Map<Long, CheckpointFile> sound, Map<Long, FileDamage> damaged) {}

    /** The file offset of the block that holds this byte of the state. */
    public static long blockOffset(long stateOffset) {
        return FileHeader.BYTES + stateOffset / BLOCK_BYTES * (BLOCK_BYTES + CHECKSUM_BYTES);
    }

    private static long trailerOffset(long stateBytes) {
        long rest = stateBytes % BLOCK_BYTES;
        return blockOffset(stateBytes) + (rest == 0 ? 0 : rest + CHECKSUM_BYTES);
    }

    static void writeTrailer(DiskFile file, FileHeader header, Checkpoint checkpoint) throws IOException {
        int bytes = checkpoint.encodedBytes();
        if (bytes > MOST_TRAILER_BYTES) {
            throw new IOException("A checkpoint's views take " + bytes + " bytes, past the limit of 256 MiB");
        }
        long offset = trailerOffset(checkpoint.bytes());
        ByteBuffer trailer = ByteBuffer.allocate(bytes + FOOTER_BYTES);
        ByteWriter.into(trailer).put(checkpoint).putInt(bytes).putInt(header.checksum(offset, trailer.slice(0, bytes)));
        file.write(trailer.flip(), offset);
    }

    /** Reads each checkpoint's header and trailer, and refuses those of another version or owner. */
    public static Found find(Disk disk, StorageLocation location) throws IOException {
        Found found = new Found(new TreeMap<>(Comparator.reverseOrder()), new TreeMap<>());
        for (long instance : FileKind.CHECKPOINT.list(disk, location.checkpointDirectory())) {
            Path path = FileKind.CHECKPOINT.in(location.checkpointDirectory(), instance);
            FileHeader header = FileHeader.read(disk, path, FileHeader.CHECKPOINT, location);
            if (header == null) {
                found.damaged().put(instance, new FileDamage(path, 0, "its header is damaged"));
                continue;
            }
            try (DiskFile file = disk.read(path)) {
                try {
                    found.sound().put(instance, new CheckpointFile(path, header, readTrailer(file, header, instance)));
                } catch (MalformedException e) {
                    String what = "the trailer that ends here is damaged: " + e.getMessage();
                    found.damaged().put(instance, new FileDamage(path, file.size(), what));
                }
            }
        }
        return found;
    }

    private static Checkpoint readTrailer(DiskFile file, FileHeader header, long instance)
            throws IOException, MalformedException {
        long footerOffset = file.size() - FOOTER_BYTES;
        ByteBuffer footer = ByteBuffer.allocate(FOOTER_BYTES);
        file.read(footer, footerOffset);
        int bytes = new ByteReader(footer.flip()).getCount((int) Math.min(MOST_TRAILER_BYTES, footerOffset));
        long offset = footerOffset - bytes;
        ByteBuffer trailer = ByteBuffer.allocate(bytes);
        file.read(trailer, offset);
        ByteReader.require(header.checksum(offset, trailer.flip()) == footer.getInt(), "its checksum fails");
        Checkpoint checkpoint = ByteReader.whole(trailer.flip(), Checkpoint::decode);
        ByteReader.require(checkpoint.instance() == instance, "it is of another instance than the file's name says");
        return checkpoint;
    }

    public InputStream read(Disk disk, long offset) throws IOException {
        return new CheckpointBlockInput(disk, path, header, checkpoint.bytes(), offset);
    }
}
