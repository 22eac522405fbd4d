package io.quorate.runtime.directory;

import io.quorate.Service;
import io.quorate.atomicfiles.SyncedFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Writes the file {@code service} in the log's directory, which names the class and version of the service that last
 * ran on that log. The {@code quorate} command chooses the service by a setting, which can be lost or edited. It reads
 * this file so that it does not replay a log into another service.
 */
public final class ServiceNameFile {
    private ServiceNameFile() {}

    /** Updates the file if it differs. The caller must hold the log's lock. */
    public static void keep(Path logDirectory, Service service) throws IOException {
        Path file = logDirectory.resolve("service");
        String text = "format=1\nclass=" + service.getClass().getName() + "\nversion=" + service.version() + "\n";
        if (Files.notExists(file) || !Arrays.equals(Files.readAllBytes(file), text.getBytes(StandardCharsets.UTF_8))) {
            SyncedFiles.write(file, text);
        }
    }
}
