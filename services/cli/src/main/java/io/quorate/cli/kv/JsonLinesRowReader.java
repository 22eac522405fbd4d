package io.quorate.cli.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.CsvFieldCodec;
import io.quorate.cli.io.TerminalText;
import io.quorate.text.DecodedText;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Reads keys and values from JSON Lines. Each line is an object with {@code key} or {@code keyBase64}, and
 * {@code value} or {@code valueBase64}. Any other field is an error, so that nothing is silently left out of an import.
 */
final class JsonLinesRowReader implements KeyValueRow.Source {
    private static final int PEEK_CHARS = 4096;

    private final JsonFactory factory = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(KeyValueRow.MAX_CHARS)
                    .build())
            .build();
    private final DecodedText text;
    private long line;

    JsonLinesRowReader(DecodedText text) {
        this.text = text;
    }

    /** Whether the first visible character is an opening brace, which marks a file as JSON. Nothing is consumed. */
    static boolean startsWithBrace(DecodedText text) throws IOException {
        BufferedReader reader = text.reader();
        reader.mark(PEEK_CHARS);
        int c = reader.read();
        for (int i = 1; i < PEEK_CHARS && Character.isWhitespace(c); i++) {
            c = reader.read();
        }
        reader.reset();
        return c == '{';
    }

    @Override
    public long line() {
        return line;
    }

    @Override
    public @Nullable KeyValueRow next() throws IOException {
        while (true) {
            line++;
            String json = text.readLine(KeyValueRow.MAX_CHARS);
            if (json == null) {
                return null;
            }
            try {
                require(
                        json.length() < KeyValueRow.MAX_CHARS,
                        "It has more than " + KeyValueRow.MAX_CHARS + " characters.");
                text.requireDecoded(json);
                if (json.indexOf('\0') >= 0) {
                    throw new IllegalArgumentException(text.adviceOnZeros());
                }
                if (!json.isBlank()) {
                    return row(json);
                }
            } catch (JsonProcessingException e) {
                throw CommandFailure.invalid("Line " + line + ": It is not one JSON object. "
                        + TerminalText.oneLine(e.getOriginalMessage()));
            } catch (IllegalArgumentException e) {
                throw CommandFailure.invalid("Line " + line + ": " + e.getMessage());
            }
        }
    }

    private KeyValueRow row(String json) throws IOException {
        byte[] key = null;
        byte[] value = null;
        try (JsonParser in = factory.createParser(json)) {
            require(
                    in.nextToken() == JsonToken.START_OBJECT,
                    "Each line must be an object, as in {\"key\":\"a\",\"value\":\"1\"}.");
            while (in.nextToken() == JsonToken.FIELD_NAME) {
                String name = in.currentName().toLowerCase(Locale.ROOT);
                switch (name) {
                    case "key", "keybase64" -> {
                        require(key == null, "It has two keys.");
                        key = field(in, json, name);
                    }
                    case "value", "valuebase64" -> {
                        require(value == null, "It has two values.");
                        value = field(in, json, name);
                    }
                    default ->
                        throw new IllegalArgumentException("It has the field '" + TerminalText.oneLine(in.currentName())
                                + "' besides key and value.");
                }
            }
            require(in.nextToken() == null, "Something follows the object.");
        }
        if (key == null || value == null) {
            throw new IllegalArgumentException("A key and a value are needed.");
        }
        return new KeyValueRow(key, value);
    }

    /**
     * Returns the bytes to store for a field: a string's text, or the JSON of any other value exactly as the file
     * spells it.
     */
    private static byte[] field(JsonParser in, String json, String name) throws IOException {
        JsonToken token = in.nextToken();
        require(token != JsonToken.VALUE_NULL, "The " + name + " is null, which cannot be stored.");
        String field = in.getText();
        if (token.isStructStart()) {
            int start = (int) in.currentTokenLocation().getCharOffset();
            field = json.substring(
                    start, (int) in.skipChildren().currentTokenLocation().getCharOffset() + 1);
        }
        require(
                field.codePoints().noneMatch(point -> Character.getType(point) == Character.SURROGATE),
                "It has half of a surrogate pair, which is no text.");
        return name.endsWith("base64") ? CsvFieldCodec.decodeBase64(field) : field.getBytes(UTF_8);
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
