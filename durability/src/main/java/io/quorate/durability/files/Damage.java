package io.quorate.durability.files;

import java.nio.file.Path;

/**
 * Bytes that were stored and cannot be read back.
 *
 * @param offset where in the file they begin
 */
public record Damage(Path file, long offset, String what) {
    @Override
    public String toString() {
        return file + " at byte " + offset + ": " + what;
    }
}
