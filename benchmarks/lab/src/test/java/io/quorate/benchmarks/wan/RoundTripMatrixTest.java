package io.quorate.benchmarks.wan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RoundTripMatrixTest {
    private static final Path WORLD = Path.of("../../config/wan/world.csv");

    @TempDir
    Path scratch;

    @Test
    void aMatrixIsReadAsSpreadsheetsSaveIt() throws IOException {
        RoundTripMatrix clean = RoundTripMatrix.read(WORLD);
        assertThat(clean.roundTripMillis(0, 1)).isEqualTo(142);
        assertThat(RoundTripMatrix.read(WORLD.resolveSibling("europe.csv")).longestMillis())
                .isEqualTo(40);
        String saved = '\uFEFF'
                + Files.readString(WORLD)
                        .replace(",0,", ",,")
                        .replace(",", " ;")
                        .replace(";142", ";\"142,0\"")
                        .replace("\n", ";\r\n;;\r\n");
        for (String charset : List.of("UTF-8", "UTF-16LE", "UTF-16BE")) {
            RoundTripMatrix read =
                    RoundTripMatrix.read(Files.write(scratch.resolve("saved.csv"), saved.getBytes(charset)));
            assertThat(read.toArray()).isDeepEqualTo(clean.toArray());
            assertThat(read.sites).isEqualTo(clean.sites);
        }
    }

    @Test
    void aWrongOneNamesItsFault() throws IOException {
        String clean = Files.readString(WORLD);
        Map.of(
                        clean.replace(",142", ",-1"),
                        "row 1, column 2",
                        clean.replace(",142", ""),
                        "5 round trips",
                        clean.replace("\nEast US", "\nMars"),
                        "row 5",
                        "",
                        "a header")
                .forEach((text, fault) -> assertThatThrownBy(
                                () -> RoundTripMatrix.read(Files.writeString(scratch.resolve("wrong.csv"), text)))
                        .hasMessageContaining(fault));
    }
}
