package io.quorate.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.cli.Run;
import io.quorate.cli.TestCluster;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlServiceSettingsTest {
    @TempDir
    Path folder;

    @Test
    void aPasswordFileIsReadAsEditorsSaveIt() throws IOException {
        for (byte[] saved : List.of(
                "pä ss".getBytes(UTF_8),
                "\uFEFFpä ss\r\n\r\n".getBytes(UTF_8),
                "\n pä ss \n".getBytes(UTF_8),
                "\uFEFFpä ss\r\n".getBytes(StandardCharsets.UTF_16LE),
                "pä ss".getBytes(StandardCharsets.UTF_16))) {
            assertThat(SqlServiceSettings.read(Files.write(folder.resolve("password"), saved)))
                    .isEqualTo("pä ss");
        }
    }

    @Test
    void aFileThatMayHoldSomethingElseIsRefusedWithoutQuotingIt() throws IOException {
        for (byte[] saved : List.of(
                new byte[0],
                "title\nsecret".getBytes(UTF_8),
                "secret".repeat(1000).getBytes(UTF_8),
                "secret".getBytes(StandardCharsets.UTF_16LE),
                "secretä".getBytes(StandardCharsets.ISO_8859_1))) {
            Path file = Files.write(folder.resolve("password"), saved);
            assertThatThrownBy(() -> SqlServiceSettings.read(file))
                    .hasMessageContaining(file.toString())
                    .hasMessageNotContaining("secret");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "sql.dialect=postgresql, must be h2 or portable",
        "sql.url=jdbc:postgresql:db, sql.dialect=portable",
        "sql.dialect=Portable sql.url=jdbc:oracle:thin:db, 'oracle'",
        "sql.dialect=portable sql.url=jdbc:postgresql:db, each needs its own",
        "sql.dialect=portable sql.password-file=a sql.password-env=B, not both"
    })
    void initRefusesSettingsThatCannotWork(String settings, String reason) throws Exception {
        try (TestCluster cluster = new TestCluster(folder.resolve("cluster"))) {
            Stream<String> options = Stream.of(settings.split(" ", -1)).flatMap(setting -> Stream.of("--set", setting));
            Run run = cluster.run(Stream.concat(Stream.of("init", "--service", "sql"), options)
                    .toArray(String[]::new));

            assertThat(run.exitCode()).isEqualTo(2);
            assertThat(run.err()).contains(reason);
            assertThat(folder.resolve("cluster")).doesNotExist();
        }
    }
}
