package io.quorate.acceptance.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.quorate.acceptance.manual.CheckoutFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class BuildTest {
    /** It bites in a checkout where a launcher has built first, as the README has it. */
    @Test
    void aCheckedBuildTakesNoClassFromAnEarlierOne() throws IOException {
        assumeTrue(System.getProperty("quick") == null, "-Dquick leaves the checks out");

        assertThat(Files.getLastModifiedTime(Path.of("../cli/target/classes/io/quorate/cli/Main.class"))
                        .toInstant())
                .isAfter(Instant.parse(System.getProperty("quorate.started")));
    }

    /** The compiler of Java 25 warns of the first of two, which fails the build there. That of 17 is silent. */
    @Test
    void noDocumentationCommentFollowsAnother() throws IOException {
        Pattern doubled = Pattern.compile("\\*/\\s*/\\*\\*");
        List<Path> sources = CheckoutFiles.matching(file -> file.toString().endsWith(".java"));
        assertThat(sources).isNotEmpty();
        for (Path source : sources) {
            assertThat(doubled.matcher(Files.readString(source)).find())
                    .as("%s has two in a row", source)
                    .isFalse();
        }
    }
}
