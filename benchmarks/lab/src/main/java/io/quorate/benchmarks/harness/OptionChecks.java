package io.quorate.benchmarks.harness;

import java.nio.file.Files;
import java.nio.file.Path;

/** Checks the values of command-line options. Each method throws an {@link IllegalArgumentException} that names the option. */
public final class OptionChecks {
    private OptionChecks() {}

    /** Requires a value from {@code least} to {@code most}, both included. */
    public static void requireRange(String name, int value, int least, int most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(name + " must be " + least + " to " + most + ", not " + value + ".");
        }
    }

    public static void requireDirectory(String name, Path value) {
        if (!Files.isDirectory(value)) {
            throw new IllegalArgumentException(name + " names " + value + ", which is not a directory.");
        }
    }
}
