package io.quorate.acceptance.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.acceptance.EmbeddedCommand;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** What can be checked of a shell block without running it: its syntax, and that what it names exists. */
final class SkippedBlockCheck {
    private static final Pattern OURS = Pattern.compile("\\b(quorate|mvn|java) |\\b(scripts|config)/");
    private static final Pattern OPERATOR = Pattern.compile("[|&;]+|\\d?[<>].*");

    private SkippedBlockCheck() {}

    static void check(ManualPage page, ManualPage.Block block) throws IOException, InterruptedException {
        List<SourceLine> commands = ConsoleTranscript.commands(page, block);
        requireSyntax(commands);
        for (SourceLine line : commands) {
            try {
                if (OURS.matcher(line.text()).find()) {
                    checkWords(EmbeddedCommand.split(line.text()));
                }
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError(line + "\n" + e.getMessage(), e);
            }
        }
    }

    private static void requireSyntax(List<SourceLine> commands) throws IOException, InterruptedException {
        Process bash =
                new ProcessBuilder("bash", "-n").redirectErrorStream(true).start();
        try (OutputStream in = bash.getOutputStream()) {
            in.write(SourceLine.join(commands).getBytes(UTF_8));
        }
        String complaint = new String(bash.getInputStream().readAllBytes(), UTF_8);
        assertThat(bash.waitFor()).as("%s\n%s", commands.get(0), complaint).isZero();
    }

    private static void checkWords(List<String> words) throws IOException {
        for (int i = 0; i < words.size(); i++) {
            String word = words.get(i);
            String previous = i == 0 ? ";" : words.get(i - 1);
            List<String> arguments = words.subList(i + 1, words.size()).stream()
                    .takeWhile(OPERATOR.asMatchPredicate().negate())
                    .toList();
            if (word.matches("(.*/)?quorate") && previous.matches("[|&;]+|sudo|time|exec|\\w+=.*")) {
                EmbeddedCommand.parse(arguments);
            } else if (word.equals("mvn")) {
                checkMaven(arguments);
            } else if (word.startsWith("scripts/")) {
                assertThat(Manual.ROOT.resolve(word)).isExecutable();
            } else if (word.matches("(config|examples/src)/[\\w./-]+")) {
                assertThat(Manual.ROOT.resolve(word)).exists();
            } else if (word.matches("io\\.quorate(\\.\\w+)+")) {
                requireSource(word.replace('.', '/'));
            }
        }
    }

    private static void checkMaven(List<String> arguments) throws IOException {
        for (int i = 0; i < arguments.size(); i++) {
            String word = arguments.get(i);
            if (word.equals("-pl")) {
                for (String module : arguments.get(i + 1).split(",", -1)) {
                    assertThat(Manual.ROOT.resolve(module).resolve("pom.xml")).exists();
                }
            } else if (word.startsWith("-Dtest=")) {
                for (String test : word.substring("-Dtest=".length()).split(",", -1)) {
                    requireSource(test.replaceFirst("#.*", ""));
                }
            } else if (word.startsWith("-P")) {
                StringBuilder poms = new StringBuilder();
                for (Path pom : sourcesEndingIn("pom.xml")) {
                    poms.append(Files.readString(pom));
                }
                for (String profile : word.substring("-P".length()).split(",", -1)) {
                    if (poms.indexOf("<id>" + profile + "</id>") < 0) {
                        throw new AssertionError("No pom.xml has the profile " + profile + ".");
                    }
                }
            }
        }
    }

    private static void requireSource(String name) throws IOException {
        if (sourcesEndingIn(name + ".java").isEmpty()) {
            throw new AssertionError("There is no " + name + ".java.");
        }
    }

    private static List<Path> sourcesEndingIn(String ending) throws IOException {
        return CheckoutFiles.matching(file -> file.endsWith(ending));
    }
}
