package io.quorate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Standard output, for results alone. */
final class Output {
    private final OutputStream stream;
    private boolean begun;
    private boolean midLine;

    Output(OutputStream stream) {
        this.stream = stream;
    }

    /** Starts a result. */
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

    /** Prints a failure, unless a result has said it already: each command gives one line of JSON. */
    void failure(Json json) throws IOException {
        if (midLine) {
            // A list was being streamed. It comes first in its object, so the failure's fields can follow it.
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
