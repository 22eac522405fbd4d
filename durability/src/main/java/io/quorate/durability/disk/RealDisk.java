package io.quorate.durability.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.quorate.atomicfiles.OwnerOnlyFiles;
import io.quorate.crypto.Digest;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.SecureRandom;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@link Disk} of the machine's default file system. Only their owner may read the files that it creates. */
public final class RealDisk implements Disk {
    private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");

    /**
     * The files that this process has locked. POSIX drops a process's lock when it closes any descriptor of the file,
     * so a second attempt from this process must be refused before it opens one.
     */
    private static final Set<Path> LOCKED = ConcurrentHashMap.newKeySet();

    private final SecureRandom random = new SecureRandom();

    @Override
    public List<String> list(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> directory.relativize(file).toString())
                    .sorted()
                    .toList();
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }

    @Override
    public void createDirectories(Path directory) throws IOException {
        Path parent = directory.toAbsolutePath().getParent();
        if (parent != null && !Files.isDirectory(directory)) {
            createDirectories(parent);
            OwnerOnlyFiles.createDirectories(directory);
            syncDirectory(parent);
        }
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        if (System.getProperty("os.name", "").startsWith("Windows")) {
            return; // Java cannot open a directory there.
        }
        try (FileChannel channel = FileChannel.open(directory, READ)) {
            channel.force(true);
        } catch (IOException e) {
            throw RealFile.failure("sync", directory, e);
        }
    }

    @Override
    public DiskFile write(Path file) throws IOException {
        return new RealFile(file, OwnerOnlyFiles.open(file, READ, WRITE, CREATE));
    }

    @Override
    public DiskFile read(Path file) throws IOException {
        return new RealFile(file, FileChannel.open(file, READ));
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void delete(Path file) throws IOException {
        Files.deleteIfExists(file);
    }

    @Override
    public @Nullable Closeable lock(Path file, boolean writing) throws IOException {
        Path key =
                requireNonNull(file.toAbsolutePath().getParent()).toRealPath().resolve(file.getFileName());
        if (!LOCKED.add(key)) {
            return null;
        }
        FileChannel channel = null;
        boolean held = false;
        try {
            channel = writing ? OwnerOnlyFiles.open(file, WRITE, CREATE) : FileChannel.open(file, READ);
            held = channel.tryLock(0, Long.MAX_VALUE, !writing) != null;
            return held ? releaser(key, channel) : null;
        } catch (OverlappingFileLockException e) {
            return null;
        } finally {
            if (!held) {
                releaser(key, channel).close();
            }
        }
    }

    private static Closeable releaser(Path key, @Nullable FileChannel channel) {
        AtomicBoolean released = new AtomicBoolean();
        return () -> {
            if (!released.getAndSet(true)) {
                try {
                    if (channel != null) {
                        channel.close();
                    }
                } finally {
                    LOCKED.remove(key);
                }
            }
        };
    }

    @Override
    public Digest bootId() {
        try {
            return Digest.of(Files.readAllBytes(BOOT_ID));
        } catch (IOException e) {
            return Digest.nonce(random); // With no way to tell, every start counts as a reboot.
        }
    }

    @Override
    public long randomLong() {
        return random.nextLong();
    }

    @Override
    public ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocateDirect(bytes);
    }
}
