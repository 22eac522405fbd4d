package io.quorate.durability.files.format;

import java.nio.file.Path;

/**
 * A place in a file whose bytes cannot be read back as they were written.
 *
 * @param offset where in the file the damage begins
 */
public record FileDamage(Path file, long offset, String what) {
    @Override
    public String toString() {
        return file + " at byte " + offset + ": " + what;
    }
}
