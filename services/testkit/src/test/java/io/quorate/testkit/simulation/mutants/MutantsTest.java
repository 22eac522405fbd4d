package io.quorate.testkit.simulation.mutants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MutantsTest {
    private static final Path CHECKOUT = Path.of("..", "..");

    @TempDir
    Path scratch;

    @Test
    void everyMutantStillAppliesAndCompiles() throws IOException {
        assertThat(Mutants.ALL)
                .hasSizeGreaterThanOrEqualTo(12)
                .extracting(Mutant::name)
                .doesNotHaveDuplicates();
        for (Mutant mutant : Mutants.ALL) {
            Path classes = scratch.resolve(mutant.name());

            mutant.compile(CHECKOUT, classes);

            assertThat(classes.resolve("io/quorate/" + mutant.type() + ".class"))
                    .isRegularFile();
        }
    }

    @Test
    void aMutantMustMatchExactlyOnce() {
        assertThatThrownBy(() -> new Mutant("gone", "membership/Quorum", "no such text", "").compile(CHECKOUT, scratch))
                .hasMessageContaining("gone")
                .hasMessageContaining("0 times");
        assertThatThrownBy(() -> new Mutant("vague", "membership/Quorum", "return", "").compile(CHECKOUT, scratch))
                .hasMessageContaining("exactly once");
    }
}
