package io.quorate.durability.files;

import io.quorate.ConfigurationException;
import io.quorate.chain.Limits;
import io.quorate.durability.disk.Disk;
import io.quorate.storage.Checkpoints;
import io.quorate.storage.Log;
import io.quorate.storage.Storage;
import io.quorate.storage.StorageProvider.Place;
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
    private static final int MOST_SEGMENT_BYTES = 1024 * Limits.MIB;

    private final DirectoryLocks locks;
    private final LogExecutor executor;
    private final FileCheckpoints checkpoints;
    private final FileLog log;

    private FileStorage(
            Disk disk, Place place, boolean synced, int segmentBytes, LogExecutor executor, DirectoryLocks locks)
            throws IOException {
        this.locks = locks;
        this.executor = executor;
        // Every check that can refuse the directories runs before the first change, so a refused start leaves them
        // untouched.
        locks.takeExisting(true);
        CheckpointFile.Found found = CheckpointFile.find(disk, place);
        LogScan scan = new LogScan(disk, place);
        if (locks.takeMissing()) {
            found = CheckpointFile.find(disk, place);
            scan = new LogScan(disk, place);
        }
        checkpoints = new FileCheckpoints(disk, place, found);
        log = new FileLog(disk, place, scan, synced, segmentBytes, executor);
    }

    /**
     * Implements {@link StorageProvider#format}. Segments grow up to the given size, which must be from 1 KiB to 1 GiB.
     */
    public static void format(Disk disk, Place place, int segmentBytes) {
        requireInRange(segmentBytes);
        try (DirectoryLocks locks = new DirectoryLocks(disk, place)) {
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
            disk.syncDirectory(place.checkpointDirectory());
            FileLog.format(disk, place, segmentBytes);
        } catch (IOException e) {
            throw new ConfigurationException("Cannot format " + describe(place) + ": " + e, e);
        }
    }

    /**
     * Implements {@link StorageProvider#open}. Opening, closing and all work on checkpoints happen on the caller's
     * thread.
     *
     * @param writer runs all other writing and syncing of the log, one task at a time
     * @throws UncheckedIOException if the disk fails
     */
    public static FileStorage open(Disk disk, Place place, boolean synced, int segmentBytes, Executor writer) {
        return start(disk, place, synced, segmentBytes, LogExecutor.of(writer));
    }

    static FileStorage start(Disk disk, Place place, boolean synced, int segmentBytes, LogExecutor executor) {
        requireInRange(segmentBytes);
        DirectoryLocks locks = new DirectoryLocks(disk, place);
        FileStorage storage = null;
        try {
            storage = new FileStorage(disk, place, synced, segmentBytes, executor, locks);
            return storage;
        } catch (AccessDeniedException | NotDirectoryException | FileAlreadyExistsException e) {
            throw new ConfigurationException("Cannot use " + describe(place) + ": " + e, e);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot open " + describe(place) + ": " + e, e);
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

    private static String describe(Place place) {
        return place.logDirectory() + " and " + place.checkpointDirectory();
    }

    @Override
    public Log log() {
        return log;
    }

    @Override
    public Checkpoints checkpoints() {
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
