package io.quorate.testkit.simulation.mutants;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;

/**
 * One deliberate bug, written as a replacement of text in one source file. The text must occur exactly once, so a
 * change of the quoted code makes the mutant fail loudly instead of silently planting nothing.
 *
 * @param type the class, as its path below {@code io/quorate}
 * @param text what to replace; line breaks and spaces do not matter
 * @param seeds which seeds are tried
 */
public record Mutant(String name, String type, String text, String replacement, Seeds seeds) {
    /**
     * The seeds on which a mutant is tried: the simulator's option that selects them, and the distance between two of
     * them.
     */
    public enum Seeds {
        ALL(1),
        WIDE(5, "--wide"),
        ATTACKED(8, "--attacks");

        private final int stride;
        private final String option;

        Seeds(int stride) {
            this(stride, "");
        }

        Seeds(int stride, String option) {
            this.stride = stride;
            this.option = option;
        }

        public int stride() {
            return stride;
        }

        public List<String> options() {
            return option.isEmpty() ? List.of() : List.of(option);
        }
    }

    public Mutant(String name, String type, String text, String replacement) {
        this(name, type, text, replacement, Seeds.ALL);
    }

    static Mutant wide(String name, String type, String text, String replacement) {
        return new Mutant(name, type, text, replacement, Seeds.WIDE);
    }

    static Mutant attacked(String name, String type, String text, String replacement) {
        return new Mutant(name, type, text, replacement, Seeds.ATTACKED);
    }

    /** Compiles the changed file into a directory, against this JVM's class path. The checkout is only read. */
    public void compile(Path checkout, Path directory) throws IOException {
        String module = switch (type.split("/", 2)[0]) {
            case "durability" -> "durability";
            case "jdbc" -> "services/jdbc";
            case "sql" -> "services/sql";
            default -> "core";
        };
        Path original = checkout.resolve(module + "/src/main/java/io/quorate/" + type + ".java");
        Path changed = Files.createDirectories(directory).resolve(original.getFileName());
        Files.writeString(changed, apply(Files.readString(original)));
        ToolProvider javac = ToolProvider.findFirst("javac")
                .orElseThrow(() -> new IOException("Mutants need a JDK, and this Java has no compiler"));
        StringWriter errors = new StringWriter();
        PrintWriter out = new PrintWriter(errors, true);
        String classPath = System.getProperty("java.class.path");
        if (javac.run(
                        out,
                        out,
                        "-proc:none",
                        "-encoding",
                        "UTF-8",
                        "-cp",
                        classPath,
                        "-d",
                        directory.toString(),
                        changed.toString())
                != 0) {
            throw new IOException("The mutant " + name + " does not compile:\n" + errors);
        }
    }

    private String apply(String source) throws IOException {
        String anySpacing = text.replace(" ", "")
                .chars()
                .mapToObj(letter -> Pattern.quote(Character.toString(letter)))
                .collect(Collectors.joining("\\s*"));
        Matcher matcher = Pattern.compile(anySpacing).matcher(source);
        long matches = matcher.results().count();
        if (matches != 1) {
            throw new IOException(
                    "The text of the mutant " + name + " must be in " + type + ".java exactly once, and is there "
                            + matches + " times. Change it in Mutants.java so that it plants the same bug.");
        }
        return matcher.replaceFirst(Matcher.quoteReplacement(replacement));
    }
}
