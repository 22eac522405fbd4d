package io.quorate.cli.manual;

import java.util.ArrayList;
import java.util.List;

/** Turns a block into Bash that keeps its output for the checks in {@code prelude.sh}. */
final class Transcript {
    private static final String PROMPT = "$ ";

    private Transcript() {}

    static List<Line> ofCommands(List<Line> block) {
        return group(block, "} >\"$output\"");
    }

    /** Each command follows a prompt, and must print the lines up to the next, on either stream. */
    static List<Line> ofSession(List<Line> block) {
        List<Line> script = new ArrayList<>();
        int at = 0;
        while (at < block.size()) {
            Line first = block.get(at++);
            if (!first.text().startsWith(PROMPT)) {
                throw new AssertionError(first + "\nA console block starts with a command, after '" + PROMPT + "'.");
            }
            List<Line> command = new ArrayList<>(List.of(first.with(first.text().substring(PROMPT.length()))));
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
    static List<Line> commands(Page page, Page.Block block) {
        List<Line> commands = new ArrayList<>();
        boolean continues = false;
        for (Line line : Line.of(page, block)) {
            boolean prompted = block.language().equals("console") && line.text().startsWith(PROMPT);
            if (continues) {
                Line start = commands.remove(commands.size() - 1);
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

    private static List<Line> group(List<Line> commands, String end) {
        List<Line> script = new ArrayList<>(List.of(commands.get(0).with("{")));
        script.addAll(commands);
        script.add(commands.get(commands.size() - 1).with(end));
        return script;
    }
}
