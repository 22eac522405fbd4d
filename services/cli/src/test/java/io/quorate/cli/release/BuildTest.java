package io.quorate.cli.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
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
}
