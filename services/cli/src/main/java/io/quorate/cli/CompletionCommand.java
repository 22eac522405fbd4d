package io.quorate.cli;

import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.GlobalOptions;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.JsonObject;
import java.io.IOException;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
        name = "completion",
        description = "Print the script that completes this command's words in Bash and Zsh.",
        footer = "%nExample:%n  source <(quorate completion)")
final class CompletionCommand implements CommandAction {
    @Override
    public void run(Invocation invocation) throws IOException {
        CommandLine root = new CommandLine(new QuorateCommand(new GlobalOptions()));
        String script = AutoComplete.bash("quorate", root);
        invocation.result(JsonObject.ok().with("value", script), script.stripTrailing());
    }
}
