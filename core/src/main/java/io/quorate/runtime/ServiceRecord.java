package io.quorate.runtime;

import io.quorate.Service;
import io.quorate.atomic.Synced;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Keeps the file beside the log that names the service which last ran on it. A program chooses its service itself, but
 * the {@code quorate} command goes by a setting, which can be lost or edited. It reads this file to notice that.
 */
final class ServiceRecord {
    private ServiceRecord() {}

    /** The log must be locked. */
    static void keep(Path logDirectory, Service service) throws IOException {
        Path file = logDirectory.resolve("service");
        String text = "format=1\nclass=" + service.getClass().getName() + "\nversion=" + service.version() + "\n";
        if (Files.notExists(file) || !Arrays.equals(Files.readAllBytes(file), text.getBytes(StandardCharsets.UTF_8))) {
            Synced.write(file, text);
        }
    }
}
