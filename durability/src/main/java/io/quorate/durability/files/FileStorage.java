package io.quorate.durability.files;

import io.quorate.ConfigurationException;
import io.quorate.durability.disk.Disk;
import io.quorate.durability.files.checkpoints.CheckpointFile;
import io.quorate.durability.files.checkpoints.FileCheckpointStore;
import io.quorate.durability.files.log.FileLog;
import io.quorate.durability.files.log.LogExecutor;
import io.quorate.durability.files.log.LogScan;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.storage.CheckpointStore;
import io.quorate.storage.ConsensusLog;
import io.quorate.storage.Storage;
import io.quorate.storage.StorageProvider.StorageLocation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A replica's log and checkpoints on a real or simulated disk. It holds the directory locks until it is closed. */
public final class FileStorage implements Storage {
    private static final Logger LOG = LoggerFactory.getLogger(FileStorage.class);
    private static final int LEAST_SEGMENT_BYTES = 1024;
    private static final int MOST_SEGMENT_BYTES = 1024 * ProtocolLimits.MIB;

    private final DirectoryLocks locks;
    private final LogExecutor executor;
    private final FileCheckpointStore checkpoints;
    private final FileLog log;

    private FileStorage(
            Disk disk,
            StorageLocation location,
            boolean synced,
            int segmentBytes,
            LogExecutor executor,
            DirectoryLocks locks)
            throws IOException {
        this.locks = locks;
        this.executor = executor;
        // Every check that can refuse the directories runs before the first change, so a refused start leaves them
        // untouched.
        locks.takeExisting(true);
        CheckpointFile.Found found = CheckpointFile.find(disk, location);
        LogScan scan = new LogScan(disk, location);
        if (locks.takeMissing()) {
            found = CheckpointFile.find(disk, location);
            scan = new LogScan(disk, location);
        }
        checkpoints = new FileCheckpointStore(disk, location, found);
        log = new FileLog(disk, location, scan, synced, segmentBytes, executor);
    }

    /**
     * Implements {@link StorageProvider#format}. Segments grow up to the given size, which must be from 1 KiB to 1 GiB.
     */
    public static void format(Disk disk, StorageLocation location, int segmentBytes) {
        requireInRange(segmentBytes);
        try (DirectoryLocks locks = new DirectoryLocks(disk, location)) {
            for (Path directory : locks.directories()) {
                for (String name : disk.list(directory)) {
                    // A new file system has "lost+found" at its root, and ".unfinished" marks a directory that is still
                    // being set up.
                    if (!name.equals("lost+found") && !name.equals(".unfinished")) {
                        throw new ConfigurationException(
                                "Cannot format " + directory + ", which is not empty: it holds " + name);
                    }
                }
            }
            locks.takeMissing();
            disk.syncDirectory(location.checkpointDirectory());
            FileLog.format(disk, location, segmentBytes);
        } catch (IOException e) {
            throw new ConfigurationException("Cannot format " + describe(location) + ": " + e, e);
        }
    }

    /**
     * Implements {@link StorageProvider#open}. Opening, closing and all work on checkpoints happen on the caller's
     * thread.
     *
     * @param writer runs all other writing and syncing of the log, one task at a time
     * @throws UncheckedIOException if the disk fails
     */
    public static FileStorage open(
            Disk disk, StorageLocation location, boolean synced, int segmentBytes, Executor writer) {
        return start(disk, location, synced, segmentBytes, LogExecutor.of(writer));
    }

    static FileStorage start(
            Disk disk, StorageLocation location, boolean synced, int segmentBytes, LogExecutor executor) {
        requireInRange(segmentBytes);
        DirectoryLocks locks = new DirectoryLocks(disk, location);
        FileStorage storage = null;
        try {
            storage = new FileStorage(disk, location, synced, segmentBytes, executor, locks);
            return storage;
        } catch (AccessDeniedException | NotDirectoryException | FileAlreadyExistsException e) {
            throw new ConfigurationException("Cannot use " + describe(location) + ": " + e, e);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot open " + describe(location) + ": " + e, e);
        } finally {
            if (storage == null) {
                locks.close();
                executor.close();
            }
        }
    }

    private static void requireInRange(int segmentBytes) {
        if (segmentBytes < LEAST_SEGMENT_BYTES || segmentBytes > MOST_SEGMENT_BYTES) {
            throw new IllegalArgumentException("A segment takes from 1 KiB to 1 GiB, not " + segmentBytes + " bytes");
        }
    }

    private static String describe(StorageLocation location) {
        return location.logDirectory() + " and " + location.checkpointDirectory();
    }

    @Override
    public ConsensusLog log() {
        return log;
    }

    @Override
    public CheckpointStore checkpoints() {
        return checkpoints;
    }

    @Override
    public void close() {
        // A pending interrupt would close the files before their last write.
        boolean interrupted = Thread.interrupted();
        try {
            log.close();
            checkpoints.close();
        } catch (IOException e) {
            LOG.warn("A draft of a checkpoint is left for the next start to delete: {}", e.toString());
        } finally {
            executor.close();
            synchronized (locks) {
                locks.close();
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
