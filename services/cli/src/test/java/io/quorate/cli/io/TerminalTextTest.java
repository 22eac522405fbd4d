package io.quorate.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.cli.Run;
import io.quorate.cli.sql.SqlExceptionMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TerminalTextTest {
    private static final String STEERING =
            "a" + (char) 0x1B + "[2J" + (char) 0x9B + (char) 0x202E + (char) 0x7F + (char) 0x2028 + "b";
    private static final String SPELLED = "a\\u001b[2J\\u009b\\u202e\\u007f\\u2028b";

    @Test
    void whatSteersATerminalIsSpelledOutAndOtherScriptsAreNot() {
        assertThat(TerminalText.escape(STEERING.getBytes(UTF_8))).isEqualTo(SPELLED);
        String joined = "größer 日本 " + Character.toString(0x1F468) + (char) 0x200D + Character.toString(0x1F4BB);
        assertThat(TerminalText.escape(joined.getBytes(UTF_8))).isEqualTo(joined);
    }

    @Test
    void jsonEscapesItTooAndStillMeansTheSame() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        String text = STEERING + Character.toString(0x1F4BB) + "é";
        new JsonObject().with("value", text).writeTo(out);
        assertThat(out.toString(UTF_8)).containsIgnoringCase(SPELLED);
        assertThat(Run.parse(out.toString(UTF_8)).get("value").asText()).isEqualTo(text);
    }

    @Test
    void anErrorShowsNoArgumentOrFileNameRaw() {
        String hostile = STEERING + "\nquorate: forged";
        for (Run run : List.of(
                Run.of(hostile),
                Run.of("kv", "get", "a", "--timeout", hostile),
                Run.of("status", "--cluster", "no" + (char) 0x1B + "where\n"),
                Run.of("verify", "no" + (char) 0x1B + "file\n"))) {
            assertThat(run.fails(2, "\\u001b").err()).hasLineCount(1);
            assertThat(run.err().strip().chars()).noneMatch(TerminalText::isUnsafe);
        }
        assertThat(Run.of("--verbose", hostile).err()).doesNotContain(String.valueOf((char) 0x1B));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "08006|No result came in time; the request did not run.|did not run",
                "08006|No answer came within 5 ms. It changed nothing.|changed nothing",
                "08007|No result came in time; the request may have run, or may still.|may have run",
                "08003|The connection is closed.|did not run"
            })
    void anSqlErrorSaysOnceWhatCameOfTheRequest(String state, String message, String words) {
        assertThat(SqlExceptionMapper.of(new SQLException(message, state)).message())
                .containsOnlyOnce(words)
                .doesNotContainPattern("(?i)(request|It changed).*The request");
    }
}
