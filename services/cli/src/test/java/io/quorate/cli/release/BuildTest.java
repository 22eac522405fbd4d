package io.quorate.cli.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class BuildTest {
    /** It bites in a checkout where a launcher has built first, as the README has it. */
    @Test
    void aCheckedBuildTakesNoClassFromAnEarlierOne() throws IOException {
        assumeTrue(System.getProperty("quick") == null, "-Dquick leaves the checks out");

        assertThat(Files.getLastModifiedTime(Path.of("target/classes/io/quorate/cli/Main.class"))
                        .toInstant())
                .isAfter(Instant.parse(System.getProperty("quorate.started")));
    }

    /** The compiler of Java 25 warns of the first of two, which fails the build there. That of 17 is silent. */
    @Test
    void noDocumentationCommentFollowsAnother() throws IOException {
        Pattern doubled = Pattern.compile("\\*/\\s*/\\*\\*");
        List<Path> sources = new ArrayList<>();
        Files.walkFileTree(Shell.CHECKOUT, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                // Other modules are being built meanwhile.
                return folder.endsWith("target") || folder.endsWith(".git")
                        ? FileVisitResult.SKIP_SUBTREE
                        : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (file.toString().endsWith(".java")) {
                    sources.add(file);
                }
                return FileVisitResult.CONTINUE;
            }
        });
        assertThat(sources).isNotEmpty();
        for (Path source : sources) {
            assertThat(doubled.matcher(Files.readString(source)).find())
                    .as("%s has two in a row", source)
                    .isFalse();
        }
    }
}
