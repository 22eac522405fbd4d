package io.quorate.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "help", description = "Show a command's help.", footer = "%nExample:%n  quorate help kv put")
final class HelpCommand implements Action {
    @Parameters(paramLabel = "COMMAND")
    List<String> words = new ArrayList<>();

    @Override
    public void run(Invocation invocation) throws IOException, InterruptedException {
        new Parser(new QuorateCommand(new Options())).helpFor(words).run(invocation);
    }
}
