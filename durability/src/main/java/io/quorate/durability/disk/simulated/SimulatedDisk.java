package io.quorate.durability.disk.simulated;

import io.quorate.crypto.Digest;
import io.quorate.durability.disk.Disk;
import io.quorate.durability.disk.DiskFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * One machine's disk in memory, which can lose power, fail, fill up and flip bits. All its randomness comes from the
 * generator that it is given, so a seed repeats a run.
 *
 * <p>It serves one thread at a time, and files of less than 1 GiB. Whoever kills a process must also drop that
 * process's queued tasks, or they would go on writing.
 */
public final class SimulatedDisk implements Disk {
    private final RandomGenerator random;
    private final Map<Path, SimulatedDirectory> directories = new TreeMap<>();
    private final Set<Path> locked = new HashSet<>();

    /** The files that were opened since {@link #refuseRenamingOverOpenFiles} was called. */
    private final List<Handle> handles = new ArrayList<>();

    private boolean protectsOpenFiles;
    private Digest bootId;
    private long process;
    private long operationsLeft = Long.MAX_VALUE;
    private long capacityBytes = Long.MAX_VALUE;

    public SimulatedDisk(RandomGenerator random) {
        this.random = random;
        this.bootId = Digest.nonce(random);
    }

    /** Drops all locks and handles, and ends any {@link #failAfter}. Unsynced bytes stay, still unsynced. */
    public void killProcess() {
        process++;
        locked.clear();
        operationsLeft = Long.MAX_VALUE;
    }

    /** Kills the process and reboots. Each unsynced sector is kept, lost or torn, and each change of name kept or lost. */
    public void powerCut() {
        killProcess();
        directories.values().forEach(directory -> directory.powerCut(random));
        bootId = Digest.nonce(random);
    }

    /** Kills the process and leaves the disk empty. */
    public void wipe() {
        killProcess();
        directories.clear();
    }

    /** Flips one bit among the written bytes under a directory, or returns false if there are none. */
    public boolean flipBit(Path directory) {
        List<SimulatedFile> files = filesUnder(directory);
        long total = files.stream().mapToLong(SimulatedFile::writtenBytes).sum();
        long offset = total == 0 ? 0 : random.nextLong(total);
        for (SimulatedFile file : files) {
            int written = file.writtenBytes();
            if (offset < written) {
                file.flip((int) offset, random.nextInt(Byte.SIZE));
                return true;
            }
            offset -= written;
        }
        return false;
    }

    /**
     * Lets this many more writes, syncs and changes of name succeed. All later ones throw, until the process ends. The
     * first write that fails may be done in part, and after a failed sync later syncs may skip its bytes.
     */
    public void failAfter(int operations) {
        operationsLeft = operations;
    }

    /** From now on, a write fails if it would take all files together past this size. */
    public void capacity(long bytes) {
        capacityBytes = bytes;
    }

    /** The size of all files together. */
    public long usedBytes() {
        return directories.values().stream()
                .flatMap(directory -> directory.files().values().stream())
                .mapToLong(SimulatedFile::size)
                .sum();
    }

    private List<SimulatedFile> filesUnder(Path root) {
        return directories.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(root))
                .flatMap(entry -> entry.getValue().files().values().stream())
                .toList();
    }

    @Override
    public List<String> list(Path directory) {
        SimulatedDirectory found = directories.get(directory);
        return found == null ? List.of() : List.copyOf(found.files().keySet());
    }

    @Override
    public void createDirectories(Path directory) throws IOException {
        if (!directories.containsKey(directory)) {
            operate("create", directory);
            directories.put(directory, new SimulatedDirectory());
        }
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        operate("sync", directory);
        directory(directory).sync();
    }

    @Override
    public DiskFile write(Path file) throws IOException {
        if (!parent(file).files().containsKey(name(file))) {
            operate("create", file);
            parent(file).change(new SimulatedFile(), null, name(file));
        }
        return noted(new Handle(file, existing(file), true));
    }

    @Override
    public DiskFile read(Path file) throws IOException {
        return noted(new Handle(file, existing(file), false));
    }

    /** From now on, renaming over an open file fails, as it does on Windows. */
    public void refuseRenamingOverOpenFiles() {
        protectsOpenFiles = true;
    }

    private Handle noted(Handle handle) {
        if (protectsOpenFiles) {
            handles.add(handle);
        }
        return handle;
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        if (!parent(from).equals(parent(to))) {
            throw new IllegalArgumentException(from + " and " + to + " are in different directories");
        }
        if (protectsOpenFiles && handles.stream().anyMatch(handle -> !handle.closed && handle.path.equals(to))) {
            throw new AccessDeniedException(to.toString());
        }
        operate("rename", from);
        parent(from).change(existing(from), name(from), name(to));
    }

    @Override
    public void delete(Path file) throws IOException {
        if (parent(file).files().containsKey(name(file))) {
            operate("delete", file);
            parent(file).change(existing(file), name(file), null);
        }
    }

    @Override
    public @Nullable Closeable lock(Path file, boolean writing) throws IOException {
        (writing ? write(file) : read(file)).close();
        if (!locked.add(file)) {
            return null;
        }
        long holder = process;
        return () -> {
            if (holder == process) {
                locked.remove(file);
            }
        };
    }

    @Override
    public Digest bootId() {
        return bootId;
    }

    @Override
    public long randomLong() {
        return random.nextLong();
    }

    @Override
    public ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocate(bytes);
    }

    private void operate(String action, Path path) throws IOException {
        if (operationsLeft-- <= 0) {
            throw new IOException("Cannot " + action + " " + path + ": Input/output error");
        }
    }

    private SimulatedDirectory directory(@Nullable Path path) throws NoSuchFileException {
        SimulatedDirectory directory = path == null ? null : directories.get(path);
        if (directory == null) {
            throw new NoSuchFileException(String.valueOf(path));
        }
        return directory;
    }

    private SimulatedDirectory parent(Path file) throws NoSuchFileException {
        return directory(file.getParent());
    }

    private SimulatedFile existing(Path file) throws NoSuchFileException {
        SimulatedFile found = parent(file).files().get(name(file));
        if (found == null) {
            throw new NoSuchFileException(file.toString());
        }
        return found;
    }

    private static String name(Path file) {
        return String.valueOf(file.getFileName());
    }

    private final class Handle implements DiskFile {
        private final Path path;
        private final SimulatedFile file;
        private final boolean writable;
        private final long owner = process;
        private boolean closed;

        Handle(Path path, SimulatedFile file, boolean writable) {
            this.path = path;
            this.file = file;
            this.writable = writable;
        }

        @Override
        public long size() throws IOException {
            requireOpen(false);
            return file.size();
        }

        @Override
        public void read(ByteBuffer into, long offset) throws IOException {
            requireOpen(false);
            file.read(into, offset);
        }

        @Override
        public void write(ByteBuffer from, long offset) throws IOException {
            requireOpen(true);
            int start = Math.toIntExact(offset);
            if (operationsLeft == 0) {
                file.write(from, start, Math.min(room(start, from.remaining()), random.nextInt(from.remaining() + 1)));
            }
            operate("write", path);
            file.write(from, start, room(start, from.remaining()));
            if (from.hasRemaining()) {
                throw new IOException("Cannot write " + path + ": No space left on device");
            }
        }

        /** How many of these bytes the disk has room for. */
        private int room(int offset, int count) {
            long growth = (long) offset + count - file.size();
            if (growth <= 0 || capacityBytes == Long.MAX_VALUE) {
                return count;
            }
            long excess = Math.max(0, growth - Math.max(0, capacityBytes - usedBytes()));
            return (int) Math.max(0, count - excess);
        }

        @Override
        public void truncate(long size) throws IOException {
            requireOpen(true);
            operate("truncate", path);
            file.truncate(size);
        }

        @Override
        public void sync() throws IOException {
            requireOpen(true);
            if (operationsLeft <= 0) {
                file.failSync(random);
            }
            operate("sync", path);
            file.sync();
        }

        @Override
        public void close() {
            closed = true;
        }

        private void requireOpen(boolean writing) throws IOException {
            if (closed || owner != process || (writing && !writable)) {
                throw new IOException(path + " is not open for " + (writing ? "writing" : "reading"));
            }
        }
    }
}
