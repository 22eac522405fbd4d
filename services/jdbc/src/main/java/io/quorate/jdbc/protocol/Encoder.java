package io.quorate.jdbc.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Builds a message: big-endian numbers, and a four-byte count before anything whose length varies. */
public final class Encoder {

    private final Map<String, Integer> texts = new HashMap<>();
    private final Map<Zone, Integer> zones = new HashMap<>();
    private ByteBuffer buffer = ByteBuffer.allocate(256);

    public Encoder writeByte(int value) {
        room(1).put((byte) value);
        return this;
    }

    public Encoder writeFlag(boolean value) {
        return writeByte(value ? 1 : 0);
    }

    public Encoder writeInt(int value) {
        room(Integer.BYTES).putInt(value);
        return this;
    }

    public Encoder writeLong(long value) {
        room(Long.BYTES).putLong(value);
        return this;
    }

    public Encoder writeUuid(UUID value) {
        return writeLong(value.getMostSignificantBits()).writeLong(value.getLeastSignificantBits());
    }

    public Encoder writeBytes(byte[] value) {
        return writeInt(value.length).writeRaw(value);
    }

    public Encoder writeString(String value) {
        return writeBytes(value.getBytes(UTF_8));
    }

    /** Writes one of the values that {@link SqlType} lists, or null. */
    public Encoder writeValue(@Nullable Object value) {
        Values.write(this, value);
        return this;
    }

    public <T extends @Nullable Object> Encoder writeList(List<T> items, BiConsumer<T, Encoder> writer) {
        writeInt(items.size());
        for (T item : items) {
            writer.accept(item, this);
        }
        return this;
    }

    public int size() {
        return buffer.position();
    }

    public byte[] toBytes() {
        return Arrays.copyOf(buffer.array(), buffer.position());
    }

    Encoder writeValues(List<@Nullable Object> values) {
        writeInt(values.size());
        for (Object value : values) {
            writeValue(value);
        }
        return this;
    }

    @SuppressWarnings("EnumOrdinal") // Each of the protocol's enums says that its order is its code.
    Encoder writeEnum(Enum<?> constant) {
        return writeByte(constant.ordinal());
    }

    private Encoder writeRaw(byte[] value) {
        room(value.length).put(value);
        return this;
    }

    /** A transaction repeats a few statements many times, so a text is numbered and written only at its first use. */
    Encoder writeSqlText(String text) {
        Integer known = texts.putIfAbsent(text, texts.size());
        return known == null ? writeInt(texts.size() - 1).writeString(text) : writeInt(known);
    }

    /** Likewise a zone. */
    Encoder writeZone(Zone zone) {
        Integer known = zones.putIfAbsent(zone, zones.size());
        writeInt(known == null ? zones.size() - 1 : known);
        if (known == null) {
            zone.write(this);
        }
        return this;
    }

    private ByteBuffer room(int bytes) {
        if (buffer.remaining() < bytes) {
            int needed = Math.addExact(buffer.position(), bytes);
            buffer =
                    ByteBuffer.allocate(Math.max(needed, 2 * buffer.capacity())).put(buffer.flip());
        }
        return buffer;
    }
}
