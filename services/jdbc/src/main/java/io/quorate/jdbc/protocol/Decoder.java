package io.quorate.jdbc.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads what an {@link Encoder} wrote. Bad bytes give a {@link MalformedException} before anything is allocated. */
public final class Decoder {
    private static final char REPLACEMENT = '\uFFFD';

    /** A decoded zone is far larger than its bytes. */
    private static final int MAX_ZONES = 16;

    private final List<String> texts = new ArrayList<>();
    private final List<Zone> zones = new ArrayList<>();
    private final ByteBuffer buffer;
    private final String subject;
    private boolean fromFirstRelease;

    /** The subject names the bytes in errors, as in "an SQL request". */
    public Decoder(byte[] bytes, String subject) {
        this.buffer = ByteBuffer.wrap(bytes);
        this.subject = subject;
    }

    public int readByte() {
        return holding(1).get() & 0xFF;
    }

    public boolean readFlag() {
        int flag = readByte();
        if (flag > 1) {
            throw malformed("a flag is " + flag);
        }
        return flag == 1;
    }

    public int readInt() {
        return holding(Integer.BYTES).getInt();
    }

    /** Reads a number from 0 to {@code max}. */
    public int readCount(int max) {
        int count = readInt();
        if (count < 0 || count > max) {
            throw malformed("a count of " + count + " is outside 0 to " + max);
        }
        return count;
    }

    public long readLong() {
        return holding(Long.BYTES).getLong();
    }

    public UUID readUuid() {
        return new UUID(readLong(), readLong());
    }

    public byte[] readBytes(int maxBytes) {
        return readRaw(readCount(maxBytes));
    }

    public String readString() {
        return readString(Integer.MAX_VALUE);
    }

    public @Nullable Object readValue() {
        return Values.read(this);
    }

    /** Reads at most {@code max} items, each of which takes at least a byte. */
    public <T> List<T> readList(int max, Function<Decoder, T> reader) {
        int count = readCount(max);
        holding(count);
        List<T> items = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            items.add(reader.apply(this));
        }
        return Collections.unmodifiableList(items);
    }

    public boolean isAtEnd() {
        return !buffer.hasRemaining();
    }

    public void requireEnd() {
        if (!isAtEnd()) {
            throw malformed(buffer.remaining() + " bytes follow its end");
        }
    }

    public MalformedException malformed(String reason) {
        return new MalformedException("This is not " + subject + ": " + reason + ".");
    }

    int offset() {
        return buffer.position();
    }

    void requireVersion(int expected) {
        int version = readByte();
        if (version != expected) {
            throw malformed("its format version is " + version + ", and this side reads " + expected);
        }
    }

    /** Has the rest read as a request of release 1.0.0, which had no zones. */
    void expectFirstRelease() {
        fromFirstRelease = true;
    }

    Zone readZone() {
        if (fromFirstRelease) {
            return Zone.UTC;
        }
        int number = readCount(Math.min(zones.size(), MAX_ZONES - 1));
        if (number == zones.size()) {
            zones.add(Zone.read(this));
        }
        return zones.get(number);
    }

    List<@Nullable Object> readValues(int max) {
        int count = readCount(max);
        holding(count);
        List<@Nullable Object> values = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            values.add(readValue());
        }
        return Collections.unmodifiableList(values);
    }

    <E extends Enum<E>> E readEnum(Class<E> type) {
        E[] constants = type.getEnumConstants();
        int code = readByte();
        if (code >= constants.length) {
            throw malformed(type.getSimpleName() + " " + code + " is unknown");
        }
        return constants[code];
    }

    byte[] readRaw(int length) {
        holding(length);
        byte[] bytes = new byte[length];
        buffer.get(bytes);
        return bytes;
    }

    String readSqlText() {
        int number = readCount(texts.size());
        if (number == texts.size()) {
            texts.add(readString(Limits.SQL_BYTES));
        }
        return texts.get(number);
    }

    private String readString(int maxBytes) {
        byte[] bytes = readBytes(maxBytes);
        String text = new String(bytes, UTF_8);
        if (text.indexOf(REPLACEMENT) >= 0 && !Arrays.equals(text.getBytes(UTF_8), bytes)) {
            throw malformed("a text is not UTF-8");
        }
        return text;
    }

    private ByteBuffer holding(int bytes) {
        if (buffer.remaining() < bytes) {
            throw malformed("it ends early");
        }
        return buffer;
    }
}
