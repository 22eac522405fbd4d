package io.quorate.acceptance.manual;

import java.util.ArrayList;
import java.util.List;

/** Turns a block into Bash that keeps its output for the checks in {@code prelude.sh}. */
final class ConsoleTranscript {
    private static final String PROMPT = "$ ";

    private ConsoleTranscript() {}

    static List<SourceLine> ofCommands(List<SourceLine> block) {
        return group(block, "} >\"$output\"");
    }

    /** Each command follows a prompt, and must print the lines up to the next, on either stream. */
    static List<SourceLine> ofSession(List<SourceLine> block) {
        List<SourceLine> script = new ArrayList<>();
        int at = 0;
        while (at < block.size()) {
            SourceLine first = block.get(at++);
            if (!first.text().startsWith(PROMPT)) {
                throw new AssertionError(first + "\nA console block starts with a command, after '" + PROMPT + "'.");
            }
            List<SourceLine> command =
                    new ArrayList<>(List.of(first.with(first.text().substring(PROMPT.length()))));
            while (at < block.size() && block.get(at - 1).text().endsWith("\\")) {
                command.add(block.get(at++));
            }
            script.addAll(group(command, "} >\"$output\" 2>&1"));
            script.add(first.with("shown <<'END_OF_OUTPUT'"));
            while (at < block.size() && !block.get(at).text().startsWith(PROMPT)) {
                script.add(block.get(at++));
            }
            script.add(first.with("END_OF_OUTPUT"));
        }
        return script;
    }

    /** The commands of a block, without prompts or output. */
    static List<SourceLine> commands(ManualPage page, ManualPage.Block block) {
        List<SourceLine> commands = new ArrayList<>();
        boolean continues = false;
        for (SourceLine line : SourceLine.of(page, block)) {
            boolean prompted = block.language().equals("console") && line.text().startsWith(PROMPT);
            if (continues) {
                SourceLine start = commands.remove(commands.size() - 1);
                commands.add(start.with(start.text().replaceFirst("\\\\$", "") + line.text()));
            } else if (prompted || block.language().equals("sh")) {
                commands.add(line.with(line.text().substring(prompted ? PROMPT.length() : 0)));
            } else {
                continue;
            }
            continues = line.text().endsWith("\\");
        }
        return commands;
    }

    private static List<SourceLine> group(List<SourceLine> commands, String end) {
        List<SourceLine> script = new ArrayList<>(List.of(commands.get(0).with("{")));
        script.addAll(commands);
        script.add(commands.get(commands.size() - 1).with(end));
        return script;
    }
}
