package io.quorate.acceptance.release;

import io.quorate.cli.QuorateCommand;
import io.quorate.cli.invocation.GlobalOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;

/** The names that scripts rely on: commands and flags, and from the manual, which tests hold to the code, the rest. */
public final class Surface {
    private Surface() {}

    public static Set<String> names() throws IOException {
        Set<String> names = new TreeSet<>();
        add(new CommandLine(new QuorateCommand(new GlobalOptions())), names);
        addRows("reference/settings.md", "setting", "\\| `([a-z.-]+)` \\|", names);
        addRows("reference/metrics.md", "route", "\\| `(/[a-z]*)` \\|", names);
        addRows("reference/metrics.md", "metric", "`(quorate_\\w+)`", names);
        return names;
    }

    private static void add(CommandLine command, Set<String> names) {
        String words = command.getCommandSpec().qualifiedName();
        names.add(words);
        command.getCommandSpec().options().stream()
                .filter(option -> !option.inherited())
                .flatMap(option -> Stream.of(option.names()))
                .forEach(flag -> names.add(words + " " + flag));
        command.getSubcommands().values().forEach(below -> add(below, names));
    }

    private static void addRows(String page, String kind, String row, Set<String> names) throws IOException {
        Pattern.compile(row)
                .matcher(Files.readString(Path.of("..", "..", "docs", page)))
                .results()
                .forEach(found -> names.add(kind + " " + found.group(1)));
    }
}
