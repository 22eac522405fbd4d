package io.quorate.fleet.local;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Finds and starts other programs. */
public final class ExternalPrograms {
    /** The launcher sets this if it has replaced {@code LC_ALL}: to {@code unset}, or to {@code =} and the caller's value. */
    private static final String CALLERS_LOCALE = "quorate.caller.lc-all";

    private ExternalPrograms() {}

    public static Optional<String> onPath(String program) {
        return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .map(entry -> Path.of(entry, program).toAbsolutePath())
                .filter(path -> Files.isExecutable(path) && !Files.isDirectory(path))
                .map(Path::toString)
                .findFirst();
    }

    /**
     * Prepares to run a program that the user has named. It gets the user's own {@code LC_ALL}, even if the launcher
     * script has replaced that for the JVM.
     */
    public static ProcessBuilder ofUser(List<String> words) {
        ProcessBuilder builder = new ProcessBuilder(words);
        String locale = System.getProperty(CALLERS_LOCALE);
        if (locale != null && locale.startsWith("=")) {
            builder.environment().put("LC_ALL", locale.substring(1));
        } else if (locale != null) {
            builder.environment().remove("LC_ALL");
        }
        return builder;
    }
}
