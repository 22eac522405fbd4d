package io.quorate.durability.files.checkpoints;

import io.quorate.durability.disk.Disk;
import io.quorate.durability.disk.DiskFile;
import io.quorate.durability.files.format.FileHeader;
import io.quorate.durability.files.format.FileKind;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;
import io.quorate.storage.StorageProvider.StorageLocation;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores checkpoints as files in one directory.
 *
 * <p>A file has a checkpoint's name only while it is complete and synced. It is written under a draft's name and then
 * renamed, and it is renamed back to a draft before it is deleted. A start deletes all drafts, so no crash leaves a
 * partial checkpoint.
 *
 * <p>This object's monitor guards the file names. It is never held during a slow write or deletion.
 */
public final class FileCheckpointStore implements CheckpointStore {
    private static final Logger LOG = LoggerFactory.getLogger(FileCheckpointStore.class);

    /**
     * A file is shrunk in steps of this size, because freeing a large one at once can delay every sync on its file
     * system.
     */
    private static final int DELETE_STEP_BYTES = 4 * ProtocolLimits.MIB;

    private final Disk disk;
    private final StorageLocation location;
    private final Path directory;
    private final Map<Long, CheckpointFile> published;

    /** The instances whose files were damaged at the start. They are kept until a checkpoint supersedes them. */
    private final TreeSet<Long> damaged;

    private final Set<FileDraft> drafts = new LinkedHashSet<>();
    private volatile List<CheckpointFile> newestFirst;
    private long lastDraft;
    private boolean closed;

    public FileCheckpointStore(Disk disk, StorageLocation location, CheckpointFile.Found found) throws IOException {
        this.disk = disk;
        this.location = location;
        directory = location.checkpointDirectory();
        published = found.sound();
        newestFirst = List.copyOf(published.values());
        damaged = new TreeSet<>(found.damaged().keySet());
        found.damaged().values().forEach(damage -> LOG.warn("Ignoring a damaged checkpoint: {}", damage));
        // Sync the names first. Otherwise a power cut could undo a rename, and bring back a checkpoint without its
        // bytes.
        disk.syncDirectory(directory);
        for (long number : FileKind.DRAFT.list(disk, directory)) {
            erase(FileKind.DRAFT.in(directory, number));
            lastDraft = number;
        }
    }

    @Override
    public List<Checkpoint> list() {
        return newestFirst.stream().map(CheckpointFile::checkpoint).toList();
    }

    @Override
    public Draft create() throws IOException {
        FileDraft draft;
        synchronized (this) {
            draft = new FileDraft(nextDraft());
            drafts.add(draft);
        }
        try {
            draft.header.write(draft.file, location);
            return draft;
        } catch (IOException e) {
            try (draft) {
                throw e;
            }
        }
    }

    @Override
    public InputStream read(Checkpoint checkpoint, long offset) throws IOException {
        CheckpointFile file = find(checkpoint);
        if (file == null) {
            throw new IOException(directory + " no longer holds the checkpoint of instance " + checkpoint.instance());
        }
        return file.read(disk, offset);
    }

    @Override
    public void discard(Checkpoint checkpoint) throws IOException {
        Path doomed;
        synchronized (this) {
            if (find(checkpoint) == null) {
                return;
            }
            doomed = withdraw(checkpoint.instance());
        }
        erase(doomed);
    }

    private @Nullable CheckpointFile find(Checkpoint wanted) {
        for (CheckpointFile file : newestFirst) {
            Checkpoint held = file.checkpoint();
            if (held.instance() == wanted.instance() && held.digest().equals(wanted.digest())) {
                return file;
            }
        }
        return null;
    }

    private synchronized Path nextDraft() throws IOException {
        requireOpen();
        return FileKind.DRAFT.in(directory, ++lastDraft);
    }

    private void requireOpen() throws IOException {
        if (closed) {
            throw new IOException("The checkpoints in " + directory + " are closed");
        }
    }

    /** Durably turns a checkpoint back into a draft, and returns its new name. */
    private synchronized Path withdraw(long instance) throws IOException {
        Path draft = nextDraft();
        try {
            disk.rename(FileKind.CHECKPOINT.in(directory, instance), draft);
        } catch (NoSuchFileException e) {
            LOG.warn("Something else has deleted {}", e.getFile());
        }
        published.remove(instance);
        damaged.remove(instance);
        newestFirst = List.copyOf(published.values());
        disk.syncDirectory(directory);
        return draft;
    }

    private void install(Path draft, CheckpointFile next) throws IOException {
        long instance = next.checkpoint().instance();
        List<Path> superseded = new ArrayList<>();
        synchronized (this) {
            requireOpen();
            // An older file of this instance must not be open here, since Windows refuses to rename over one that is.
            disk.rename(draft, next.path());
            published.put(instance, next);
            damaged.remove(instance);
            disk.syncDirectory(directory);
            newestFirst = List.copyOf(published.values());
            for (long older : List.copyOf(damaged.headSet(instance))) {
                superseded.add(withdraw(older));
            }
        }
        for (Path path : superseded) {
            erase(path);
        }
    }

    private void erase(Path draft) throws IOException {
        try (DiskFile file = disk.write(draft)) {
            shrink(file);
        } finally {
            disk.delete(draft);
        }
    }

    private static void shrink(DiskFile file) throws IOException {
        for (long size = file.size() - DELETE_STEP_BYTES; size > 0; size -= DELETE_STEP_BYTES) {
            file.truncate(size);
            file.sync();
        }
    }

    /** Deletes the open drafts, and refuses any further change. */
    public void close() throws IOException {
        List<FileDraft> open;
        synchronized (this) {
            closed = true;
            open = List.copyOf(drafts);
        }
        for (FileDraft draft : open) {
            draft.close();
        }
    }

    private final class FileDraft implements Draft {
        private final Path path;
        private final FileHeader header = FileHeader.fresh(FileHeader.CHECKPOINT, 0, disk);
        private final DiskFile file;
        private final CheckpointBlockOutput out;
        private boolean publishing;

        FileDraft(Path path) throws IOException {
            this.path = path;
            file = disk.write(path);
            out = new CheckpointBlockOutput(file, header);
        }

        @Override
        public OutputStream out() {
            return out;
        }

        @Override
        public InputStream read(long offset) throws IOException {
            return new CheckpointBlockInput(disk, path, header, out.end(), offset);
        }

        @Override
        public void publish(Checkpoint checkpoint) throws IOException {
            long bytes = out.end();
            if (bytes != checkpoint.bytes()) {
                throw new IllegalArgumentException(path + " holds " + bytes + " bytes, not " + checkpoint.bytes());
            }
            if (publishing) {
                throw new IOException(path + " can be published only once, even if that failed");
            }
            publishing = true;
            CheckpointFile.writeTrailer(file, header, checkpoint);
            file.sync();
            file.close();
            install(
                    path,
                    new CheckpointFile(FileKind.CHECKPOINT.in(directory, checkpoint.instance()), header, checkpoint));
            forget();
        }

        @Override
        public void close() throws IOException {
            if (forget()) {
                file.close();
                erase(path);
            }
        }

        private boolean forget() {
            synchronized (FileCheckpointStore.this) {
                return drafts.remove(this);
            }
        }
    }
}
