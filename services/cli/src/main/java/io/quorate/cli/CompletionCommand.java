package io.quorate.cli;

import java.io.IOException;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
        name = "completion",
        description = "Print the script that completes this command's words in Bash and Zsh.",
        footer = "%nExample:%n  source <(quorate completion)")
final class CompletionCommand implements Action {
    @Override
    public void run(Invocation invocation) throws IOException {
        CommandLine root = new CommandLine(new QuorateCommand(new Options()));
        String script = AutoComplete.bash("quorate", root);
        invocation.result(Json.ok().with("value", script), script.stripTrailing());
    }
}
