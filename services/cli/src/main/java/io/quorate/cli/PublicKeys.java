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

    static String read(Path given) throws IOException {
        Path file = Files.exists(given) ? given : Path.of(given.toString().strip());
        if (Files.isDirectory(file)) {
            throw Failure.invalid(file + " is a directory, not a file of public keys.");
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MOST_BYTES + 1);
            if (bytes.length > MOST_BYTES) {
                throw Failure.invalid(file + " is larger than the limit of 1 MiB.");
            }
            // The text is ASCII, so this also reads the UTF-16 that a redirection in PowerShell writes.
            String text = new String(bytes, ISO_8859_1).replace("\0", "");
            if (!text.contains("QUORATE KEYS")) {
                throw Failure.invalid(file + (text.isBlank() ? " is empty." : " is not what `quorate keys` prints."));
            }
            return text;
        }
    }
}
