package io.quorate.cli;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

@Command(
        name = "classpath",
        description = "Print a class path with the library, its services and the JDBC driver.",
        footer = "%nExample:%n  java -cp \"$(quorate classpath)\" MyProgram.java")
final class ClasspathCommand implements Action {
    @Override
    public void run(Invocation invocation) throws IOException {
        invocation.result(Json.ok().with("value", classPath()), classPath());
    }

    /** This JVM's class path, usable from any directory. */
    static String classPath() {
        return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
    }
}
