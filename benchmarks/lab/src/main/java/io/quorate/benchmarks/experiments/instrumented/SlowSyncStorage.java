package io.quorate.benchmarks.experiments.instrumented;

import static java.util.Objects.requireNonNull;

import io.quorate.durability.disk.Disk;
import io.quorate.durability.disk.DiskFile;
import io.quorate.durability.disk.RealDisk;
import io.quorate.durability.files.FileStorage;
import io.quorate.durability.files.FileStorageProvider;
import io.quorate.storage.Storage;
import io.quorate.storage.StorageProvider;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** The real log and checkpoints on the real disk, where each sync of a file takes at least 5 ms. */
public final class SlowSyncStorage implements StorageProvider {
    public static final String ANNOUNCEMENT = "This replica's disk is slowed down";

    private static final int SEGMENT_BYTES = 32 << 20;

    @Override
    public void format(StorageLocation location) {
        new FileStorageProvider().format(location);
    }

    @Override
    public Storage open(StorageLocation location, boolean synced) {
        System.err.println(ANNOUNCEMENT);
        // The thread ends with the process, which is this storage's only user.
        Executor writer = Executors.newSingleThreadExecutor(task -> {
            Thread thread = new Thread(task, "slow-log");
            thread.setDaemon(true);
            return thread;
        });
        return FileStorage.open(slow(new RealDisk()), location, synced, SEGMENT_BYTES, writer);
    }

    private static Disk slow(Disk disk) {
        return (Disk) Proxy.newProxyInstance(
                Disk.class.getClassLoader(), new Class<?>[] {Disk.class}, (proxy, method, arguments) -> {
                    try {
                        Object result = method.invoke(disk, arguments);
                        return result instanceof DiskFile file ? new SlowFile(file) : result;
                    } catch (InvocationTargetException e) {
                        throw requireNonNull(e.getCause());
                    }
                });
    }

    private record SlowFile(DiskFile file) implements DiskFile {
        @Override
        public long size() throws IOException {
            return file.size();
        }

        @Override
        public void read(ByteBuffer into, long offset) throws IOException {
            file.read(into, offset);
        }

        @Override
        public void write(ByteBuffer from, long offset) throws IOException {
            file.write(from, offset);
        }

        @Override
        public void truncate(long size) throws IOException {
            file.truncate(size);
        }

        @Override
        public void sync() throws IOException {
            InjectedDelay.stretch(file::sync);
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }
}
