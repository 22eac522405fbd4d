package io.quorate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;

/** What one command line gave. The command runs in this JVM; the replicas that it starts are real processes. */
public record Run(int exitCode, String out, String err) {
    private static final ObjectMapper JSON = new ObjectMapper();

    public static Run of(String... words) {
        return withInput(InputStream.nullInputStream(), words);
    }

    static Run withInput(InputStream in, String... words) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int exitCode = Main.run(words, in, out, new PrintStream(err, true, UTF_8));
        return new Run(exitCode, out.toString(UTF_8), err.toString(UTF_8));
    }

    public static JsonNode parse(String line) {
        try {
            return JSON.readTree(line);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Run succeeds() {
        assertThat(exitCode).as(err).isZero();
        return this;
    }

    public Run fails(int expectedCode, String... mentioned) {
        assertThat(exitCode).as(err).isEqualTo(expectedCode);
        assertThat(err).contains(mentioned).doesNotContain("\tat ");
        return this;
    }

    public JsonNode json() {
        assertThat(out).hasLineCount(1);
        return parse(out);
    }
}
