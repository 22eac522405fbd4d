package io.quorate.cli.cluster;

import io.quorate.cli.io.CommandFailure;
import io.quorate.text.TextFile;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a file that holds the output of {@code quorate keys}, and names that file if it holds something else. */
public final class PublicKeysFile {
    private PublicKeysFile() {}

    public static String read(Path given) {
        Path file = Files.exists(given) ? given : Path.of(given.toString().strip());
        if (Files.isDirectory(file)) {
            throw CommandFailure.invalid(file + " is a directory, not a file of public keys.");
        }
        String text = TextFile.read(file);
        if (!text.contains("QUORATE KEYS")) {
            throw CommandFailure.invalid(
                    file + (text.isBlank() ? " is empty." : " is not what `quorate keys` prints."));
        }
        return text;
    }
}
