package io.quorate.cli;

import io.quorate.cli.cluster.ReplicaLaunchLine;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.JsonObject;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
        name = "classpath",
        description = "Print a class path with the library, its services and the JDBC driver.",
        footer = "%nExample:%n  java -cp \"$(quorate classpath)\" MyProgram.java")
final class ClasspathCommand implements CommandAction {
    @Override
    public void run(Invocation invocation) throws IOException {
        String classPath = ReplicaLaunchLine.classPath();
        invocation.result(JsonObject.ok().with("value", classPath), classPath);
    }
}
