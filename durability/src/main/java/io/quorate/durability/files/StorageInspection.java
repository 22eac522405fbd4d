package io.quorate.durability.files;

import io.quorate.crypto.Digest;
import io.quorate.durability.disk.Disk;
import io.quorate.durability.files.checkpoints.CheckpointFile;
import io.quorate.durability.files.format.FileDamage;
import io.quorate.durability.files.format.FileHeader;
import io.quorate.durability.files.log.LogScan;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.VotingState;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.StorageProvider.StorageLocation;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Read-only access to a stopped replica's log and checkpoints. It holds the directory locks, so the replica cannot
 * start until it is closed. It verifies checksums and digests. Its caller must verify certificates and the hash chain.
 */
public final class StorageInspection implements AutoCloseable {
    private final Disk disk;
    private final DirectoryLocks locks;
    private final LogScan scan;
    private final CheckpointFile.Found checkpoints;

    private StorageInspection(Disk disk, StorageLocation location, DirectoryLocks locks) throws IOException {
        this.disk = disk;
        this.locks = locks;
        locks.takeExisting(false);
        checkpoints = CheckpointFile.find(disk, location);
        scan = new LogScan(disk, location);
    }

    /**
     * Reads the whole log, and each checkpoint's header and trailer.
     *
     * @throws ConfigurationException if a directory is in use, has an unknown format or has another owner
     */
    public static StorageInspection open(Disk disk, StorageLocation location) throws IOException {
        DirectoryLocks locks = new DirectoryLocks(disk, location);
        try {
            return new StorageInspection(disk, location, locks);
        } catch (IOException | RuntimeException e) {
            locks.close();
            throw e;
        }
    }

    /**
     * The votes that a start on this machine would recover. The locked batch may have been decided by the other
     * replicas.
     */
    public VotingState votes() {
        return scan.votes();
    }

    /** Why a start on this machine would record a loss of votes, if it would. */
    public Optional<String> loss() {
        return Optional.ofNullable(scan.loss());
    }

    /** Whether the log ends in a torn write, as is normal after a crash. That is not damage. */
    public boolean isTorn() {
        return scan.isTorn();
    }

    /** The damage in the log and in the checkpoints' headers and trailers. {@link #verify} finds the rest. */
    public List<FileDamage> damage() {
        return Stream.concat(scan.damage().stream(), checkpoints.damaged().values().stream())
                .toList();
    }

    /** The first readable decision after this instance, or null. Start from 0 to walk the log, which may have gaps. */
    public @Nullable Decision decisionAfter(long instance) throws IOException {
        return scan.decisionAfter(instance);
    }

    /** The checkpoints whose header and trailer are undamaged, newest first. */
    public List<Checkpoint> checkpoints() {
        return checkpoints.sound().values().stream()
                .map(CheckpointFile::checkpoint)
                .toList();
    }

    /** Reads a state from this offset on, as {@code CheckpointStore#read} does. */
    public InputStream read(Checkpoint checkpoint, long offset) throws IOException {
        return file(checkpoint).read(disk, offset);
    }

    /**
     * Reads a whole state, and compares it with its digest.
     *
     * @param progress is told how many bytes have been read
     * @return the first damage in the state, if any
     */
    public Optional<FileDamage> verify(Checkpoint checkpoint, LongConsumer progress) {
        Path path = file(checkpoint).path();
        MessageDigest hash = Digest.sha256();
        byte[] block = new byte[CheckpointFile.BLOCK_BYTES];
        long done = 0;
        try (InputStream in = read(checkpoint, 0)) {
            for (int count = in.read(block); count >= 0; count = in.read(block)) {
                hash.update(block, 0, count);
                done += count;
                progress.accept(done);
            }
        } catch (IOException e) {
            return Optional.of(
                    new FileDamage(path, CheckpointFile.blockOffset(done), "a block is damaged or unreadable"));
        }
        return Digest.finish(hash).equals(checkpoint.digest())
                ? Optional.empty()
                : Optional.of(new FileDamage(path, FileHeader.BYTES, "the state does not have its digest"));
    }

    private CheckpointFile file(Checkpoint checkpoint) {
        CheckpointFile file = checkpoints.sound().get(checkpoint.instance());
        if (file == null || !file.checkpoint().digest().equals(checkpoint.digest())) {
            throw new IllegalArgumentException(
                    "This replica has no such checkpoint of instance " + checkpoint.instance());
        }
        return file;
    }

    @Override
    public void close() {
        locks.close();
    }
}
