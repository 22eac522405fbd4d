package io.quorate.cli.tuples;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonEOFException;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import io.quorate.cli.io.TerminalText;
import io.quorate.tuples.Pattern;
import io.quorate.tuples.Tuple;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;

/**
 * Reads and prints tuples and patterns as JSON arrays. A number with a point or an exponent is a double, any other
 * number is a long, and {@code null} is the wildcard. Values that JSON lacks are written as objects:
 * <code>{"base64":"AQI="}</code> for bytes, and <code>{"double":"NaN"}</code> for a double that is not finite.
 */
final class TupleJson {
    private static final JsonFactory FACTORY = new JsonFactory();
    private static final int SHOWN_CHARACTERS = 20;
    private static final Set<String> UNWRITTEN_DOUBLES = Set.of("NaN", "Infinity", "-Infinity");

    private final String text;
    private final String what;
    private final JsonParser in;

    private TupleJson(String text, String what, JsonParser in) {
        this.text = text;
        this.what = what;
        this.in = in;
    }

    static Tuple tuple(String text) throws IOException {
        return Tuple.of(parse(text, "tuple"));
    }

    static Pattern pattern(String text) throws IOException {
        return Pattern.of(parse(text, "pattern"));
    }

    /** Returns the tuple's fields as values that {@link JsonObject} can print. */
    static List<Object> values(Tuple tuple) {
        return tuple.fields().stream().map(TupleJson::value).toList();
    }

    /** Returns one line that reads back as the same tuple and is safe to print on a terminal. */
    static String line(Tuple tuple) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        JsonObject.writeTo(bytes, values(tuple));
        return TerminalText.oneLine(bytes.toString(StandardCharsets.UTF_8));
    }

    private static Object value(Object field) {
        if (field instanceof byte[] bytes) {
            return new JsonObject().with("base64", Base64.getEncoder().encodeToString(bytes));
        }
        return field instanceof Double number && !Double.isFinite(number)
                ? new JsonObject().with("double", number.toString())
                : field;
    }

    private static Object[] parse(String text, String what) throws IOException {
        try (JsonParser in = FACTORY.createParser(text)) {
            return new TupleJson(text, what, in).fields().toArray();
        }
    }

    private List<Object> fields() throws IOException {
        List<Object> fields = new ArrayList<>();
        long consumed = 0;
        try {
            if (in.nextToken() != JsonToken.START_ARRAY) {
                throw mistake("it must be a JSON array, such as '[\"job\", 1]'");
            }
            for (consumed = end(); in.nextToken() != JsonToken.END_ARRAY; consumed = end()) {
                fields.add(field(fields.size() + 1));
            }
            if (fields.isEmpty()) {
                throw mistake("it needs at least one field");
            }
            int end = (int) end();
            if (!text.substring(end).isBlank()) {
                throw mistakeAt(
                        text.length() - text.substring(end).stripLeading().length(), "something follows the ]");
            }
            return fields;
        } catch (JsonProcessingException e) {
            throw unparsed(e, (int) consumed, fields.size() + 1);
        }
    }

    /**
     * Explains a syntax error from the end of the last good field. Jackson's own message names its parser features, and
     * gives the position where it gave up, which is past the mistake.
     */
    private CommandFailure unparsed(JsonProcessingException e, int consumed, int number) {
        if (consumed == 0) {
            return mistakeAt(0, "it must be a JSON array, such as '[\"job\", 1]'");
        }
        String rest = text.substring(consumed).stripLeading();
        if (e instanceof JsonEOFException || rest.isEmpty()) {
            return mistakeAt(text.length(), "it ends before its closing quote or ]");
        }
        if (number > 1 && !rest.startsWith(",")) {
            return mistakeAt(text.length() - rest.length(), "a comma or ] must follow field " + (number - 1));
        }
        return mistakeAt(
                text.length() - (number > 1 ? rest.substring(1).stripLeading() : rest).length(),
                "field " + number
                        + " is not JSON; a string needs double quotes, which the shell must not remove, and a comma needs a field after it");
    }

    private long end() {
        return in.currentLocation().getCharOffset();
    }

    private Object field(int number) throws IOException {
        String field = "field " + number;
        return switch (in.currentToken()) {
            case VALUE_STRING -> {
                if (!StandardCharsets.UTF_8.newEncoder().canEncode(in.getText())) {
                    throw mistake(field + " has half of a surrogate pair");
                }
                yield in.getText();
            }
            case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
            case VALUE_NUMBER_INT -> {
                if (in.getNumberType() == JsonParser.NumberType.BIG_INTEGER) {
                    throw mistake(field + " does not fit in 64 bits");
                }
                yield in.getLongValue();
            }
            case VALUE_NUMBER_FLOAT -> {
                if (Double.isInfinite(in.getDoubleValue())) {
                    throw mistake(field + " is too large for a double");
                }
                yield in.getDoubleValue();
            }
            case VALUE_NULL -> {
                if (!what.equals("pattern")) {
                    throw mistake(field + " is null, the wildcard, which only a pattern may have");
                }
                yield Pattern.ANY;
            }
            case START_OBJECT -> tagged(field);
            default -> throw mistake(field + " is an array, and tuples do not nest");
        };
    }

    private Object tagged(String field) throws IOException {
        long start = in.currentTokenLocation().getCharOffset();
        String tag = in.nextFieldName();
        String value = tag == null ? null : in.nextTextValue();
        if (value != null && in.nextToken() == JsonToken.END_OBJECT) {
            if ("double".equals(tag) && UNWRITTEN_DOUBLES.contains(value)) {
                return Double.valueOf(value);
            }
            if ("base64".equals(tag)) {
                try {
                    return Base64.getDecoder().decode(value);
                } catch (IllegalArgumentException e) {
                    throw mistakeAt(start, field + " is not Base64");
                }
            }
        }
        throw mistakeAt(start, field + " is an object other than {\"base64\":\"AQI=\"} or {\"double\":\"NaN\"}");
    }

    private CommandFailure mistake(String reason) {
        return mistakeAt(in.currentTokenLocation().getCharOffset(), reason);
    }

    private CommandFailure mistakeAt(long offset, String reason) {
        int at = (int) Math.max(0, Math.min(offset, text.length()));
        String near = text.substring(at, Math.min(text.length(), at + SHOWN_CHARACTERS));
        return CommandFailure.invalid("The " + what + " has a mistake at position " + (text.codePointCount(0, at) + 1)
                + (near.isEmpty() ? "" : " (" + TerminalText.oneLine(near) + ")") + ": " + reason + ".");
    }
}
