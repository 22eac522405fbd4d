package io.quorate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Standard output, which carries only results. With {@code --json}, each command must print exactly one JSON object on
 * one line, even if it fails after it has begun to print. This class tracks how far the result has got, so that it can
 * complete that line.
 */
final class Output {
    private final OutputStream stream;
    private boolean begun;
    private boolean midLine;

    Output(OutputStream stream) {
        this.stream = stream;
    }

    /** Marks the start of a new result, such as that of the shell's next line. */
    void begin() {
        begun = false;
    }

    /** The stream, for a result that is not lines of text. */
    OutputStream bytes() {
        return stream;
    }

    void line(String text) throws IOException {
        stream.write(text.getBytes(UTF_8));
        stream.write('\n');
    }

    void json(Json json) throws IOException {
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
    void failure(Json json) throws IOException {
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

    void flush() throws IOException {
        stream.flush();
    }
}
