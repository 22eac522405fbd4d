package io.quorate.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Makes temporary files for decoders that can read only from a real file. */
public final class FuzzTempFiles {
    private FuzzTempFiles() {}

    /** A file of this name in a directory of its own. Both go when the JVM exits. */
    public static Path file(String name) throws IOException {
        Path directory = Files.createTempDirectory("quorate-fuzz-");
        Path file = directory.resolve(name);
        directory.toFile().deleteOnExit();
        file.toFile().deleteOnExit();
        return file;
    }
}
