package io.quorate.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Standard output, which carries only results. With {@code --json}, each command must print exactly one JSON object on
 * one line, even if it fails after it has begun to print. This class tracks how far the result has got, so that it can
 * complete that line.
 */
public final class ResultOutput {
    private final OutputStream stream;
    private boolean begun;
    private boolean midLine;

    public ResultOutput(OutputStream stream) {
        this.stream = stream;
    }

    /** Marks the start of a new result, such as that of the shell's next line. */
    public void begin() {
        begun = false;
    }

    /** The stream, for a result that is not lines of text. */
    public OutputStream bytes() {
        return stream;
    }

    public void line(String text) throws IOException {
        stream.write(text.getBytes(UTF_8));
        stream.write('\n');
    }

    public void json(JsonObject json) throws IOException {
        begun = true;
        midLine = true;
        json.writeTo(stream);
        midLine = false;
        stream.write('\n');
    }

    /**
     * Prints a failure as JSON, unless a complete result has been printed already. An unfinished result is closed, and
     * gets the failure's fields.
     */
    public void failure(JsonObject json) throws IOException {
        if (midLine) {
            // The failure came while a list was being streamed. Such a list is always the first field of its object, so
            // close it and append the failure's fields.
            midLine = false;
            stream.write(']');
            stream.write(',');
            ByteArrayOutputStream fields = new ByteArrayOutputStream();
            json.writeTo(fields);
            stream.write(fields.toByteArray(), 1, fields.size() - 1);
            stream.write('\n');
        } else if (!begun) {
            json(json);
        }
    }

    public void flush() throws IOException {
        stream.flush();
    }
}
