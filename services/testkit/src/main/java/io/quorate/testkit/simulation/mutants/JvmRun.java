package io.quorate.testkit.simulation.mutants;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * How a class's main method ended in a JVM of its own.
 *
 * @param output its standard output and standard error together
 */
public record JvmRun(int exitCode, String output) {
    /** Runs a class on this JVM's class path, and waits for it to end. */
    public static JvmRun of(List<String> options, Class<?> main, List<String> arguments)
            throws IOException, InterruptedException {
        return run(System.getProperty("java.class.path"), options, main, arguments);
    }

    /** Does the same with the directory of a {@linkplain Mutant#compile compiled mutant} first on the class path. */
    public static JvmRun withMutant(Path classes, List<String> options, Class<?> main, List<String> arguments)
            throws IOException, InterruptedException {
        return run(classes + File.pathSeparator + System.getProperty("java.class.path"), options, main, arguments);
    }

    private static JvmRun run(String classPath, List<String> options, Class<?> main, List<String> arguments)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-cp", classPath));
        command.addAll(options);
        command.add(main.getName());
        command.addAll(arguments);
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try {
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new JvmRun(process.waitFor(), output);
        } finally {
            process.destroyForcibly();
        }
    }
}
