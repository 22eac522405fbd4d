package io.quorate.cli;

import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.GlobalOptions;
import io.quorate.cli.invocation.Invocation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "help", description = "Show a command's help.", footer = "%nExample:%n  quorate help kv put")
final class HelpCommand implements CommandAction {
    @Parameters(paramLabel = "COMMAND")
    List<String> words = new ArrayList<>();

    @Override
    public void run(Invocation invocation) throws IOException, InterruptedException {
        new CommandLineParser(new QuorateCommand(new GlobalOptions()))
                .helpFor(words)
                .run(invocation);
    }
}
