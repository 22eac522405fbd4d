package io.quorate.benchmarks.experiments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LockHoldFileTest {
    @TempDir
    Path scratch;

    private List<Long> read(String lines) throws IOException {
        return LockHoldFile.read(Files.writeString(scratch.resolve("holds"), lines.replace(',', '\n')));
    }

    @Test
    void onlyHoldsThatFollowEachOtherWithGrowingTokensPass() throws IOException {
        assertThat(read("begin 1 70,end 1 70,begin 5 80,end 5 80,begin 6 70,end 6"))
                .containsExactly(70L, 80L);
        for (String wrong : List.of(
                "begin 1 70,begin 2 80,end 1 70,end 2 80,",
                "begin 1 70,begin 2 80,end 2 80,end 1 70,",
                "begin 2 70,end 2 70,begin 1 80,end 1 80,",
                "begin 2 70,end 2 70,begin 2 80,end 2 80,")) {
            assertThatThrownBy(() -> read(wrong)).hasMessageContaining("The lock failed");
        }
    }
}
