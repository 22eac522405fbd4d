package io.quorate.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file with what {@code quorate keys} printed. */
final class PublicKeys {
    private static final int MOST_BYTES = 1 << 20;

    private PublicKeys() {}

    static String read(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw Failure.invalid(file + " is a directory, not a file of public keys.");
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MOST_BYTES + 1);
            if (bytes.length > MOST_BYTES) {
                throw Failure.invalid(file + " is larger than the limit of 1 MiB.");
            }
            // The text is ASCII, so this also reads the UTF-16 that a redirection in PowerShell writes.
            return new String(bytes, ISO_8859_1).replace("\0", "");
        }
    }
}
