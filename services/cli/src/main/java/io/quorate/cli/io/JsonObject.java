package io.quorate.cli.io;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.codec.binary.Base64;
import org.jspecify.annotations.Nullable;

/** A JSON object that is built in order to be printed. Its fields keep the order in which they were added. */
public final class JsonObject {
    private final Map<String, Object> fields = new LinkedHashMap<>();

    public static JsonObject ok() {
        return new JsonObject().with("ok", true);
    }

    /**
     * Adds a string, number, boolean or object, or an iterable of those. An iterable is read only while it is printed,
     * so a list of any length can be streamed.
     */
    public JsonObject with(String name, Object value) {
        fields.put(name, value);
        return this;
    }

    /** Adds bytes as text if they are UTF-8, and otherwise under the name with {@code Base64} appended. */
    public JsonObject withBytes(String name, byte[] bytes) {
        Optional<String> text = TerminalText.decode(bytes);
        return text.isPresent() ? with(name, text.get()) : with(name + "Base64", Base64.encodeBase64String(bytes));
    }

    public void writeTo(OutputStream out) throws IOException {
        writeTo(out, this);
    }

    /** Writes any value that {@link #with} takes. */
    public static void writeTo(OutputStream out, Object value) throws IOException {
        try (JsonGenerator generator = Factory.INSTANCE.createGenerator(out)) {
            write(generator, value);
        }
    }

    private static void write(JsonGenerator out, Object value) throws IOException {
        if (value instanceof JsonObject object) {
            out.writeStartObject();
            for (Map.Entry<String, Object> field : object.fields.entrySet()) {
                out.writeFieldName(field.getKey());
                write(out, field.getValue());
            }
            out.writeEndObject();
        } else if (value instanceof Iterable<?> items) {
            out.writeStartArray();
            for (Object item : items) {
                write(out, item);
            }
            out.writeEndArray();
        } else {
            out.writeObject(value);
        }
    }

    /**
     * Escapes every character that could control a terminal. JSON itself requires that only for those below the space.
     */
    private static final class Escapes extends CharacterEscapes {
        private static final long serialVersionUID = 1;
        private static final int DELETE = 0x7F;

        private final int[] ascii = standardAsciiEscapesForJSON();

        Escapes() {
            ascii[DELETE] = ESCAPE_STANDARD;
        }

        @Override
        public int[] getEscapeCodesForAscii() {
            return ascii;
        }

        @Override
        public @Nullable SerializableString getEscapeSequence(int c) {
            return TerminalText.isUnsafe(c)
                    ? new SerializedString("\\u" + HexFormat.of().toHexDigits((char) c))
                    : null;
        }
    }

    /** A holder class, so that Jackson is loaded only by a command that prints JSON. */
    private static final class Factory {
        static final JsonFactory INSTANCE = new JsonFactoryBuilder()
                .characterEscapes(new Escapes())
                .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
                .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT)
                .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
                .build();
    }
}
