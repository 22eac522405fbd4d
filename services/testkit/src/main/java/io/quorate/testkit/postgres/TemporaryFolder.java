package io.quorate.testkit.postgres;

import io.quorate.atomicfiles.FileTrees;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A temporary folder that is removed on closing, or when the JVM is told to end. */
public final class TemporaryFolder implements Closeable {
    private final Path folder;
    private final Thread cleaner = new Thread(this::removeAtExit);
    private Closeable tenant = () -> {};
    private boolean removed;

    public interface Step {
        void run() throws IOException, InterruptedException;
    }

    public TemporaryFolder(Path parent, String prefix) throws IOException {
        this.folder = Files.createTempDirectory(parent, prefix).toAbsolutePath();
        Runtime.getRuntime().addShutdownHook(cleaner);
    }

    public Path folder() {
        return folder;
    }

    /** Sets what must be closed before the folder is removed. */
    public synchronized void closeFirst(Closeable user) {
        tenant = user;
    }

    /**
     * Runs a step that uses the folder. The removal waits for it, because it would otherwise miss a server that is just
     * being started.
     */
    public synchronized void use(Step step) throws IOException, InterruptedException {
        if (removed) {
            throw new IOException(folder + " has been removed.");
        }
        step.run();
    }

    @Override
    public void close() throws IOException {
        remove();
        Runtime.getRuntime().removeShutdownHook(cleaner);
    }

    private void removeAtExit() {
        try {
            remove();
        } catch (IOException e) {
            System.err.println("Cannot clear " + folder + ": " + e.getMessage());
        }
    }

    private synchronized void remove() throws IOException {
        if (removed) {
            return;
        }
        removed = true;
        try {
            tenant.close();
        } finally {
            FileTrees.delete(folder);
        }
    }
}
