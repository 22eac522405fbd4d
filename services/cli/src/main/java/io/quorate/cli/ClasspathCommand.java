package io.quorate.cli;

import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
        name = "classpath",
        description = "Print a class path with the library, its services and the JDBC driver.",
        footer = "%nExample:%n  java -cp \"$(quorate classpath)\" MyProgram.java")
final class ClasspathCommand implements Action {
    @Override
    public void run(Invocation invocation) throws IOException {
        String classPath = OwnCommand.classPath();
        invocation.result(Json.ok().with("value", classPath), classPath);
    }
}
