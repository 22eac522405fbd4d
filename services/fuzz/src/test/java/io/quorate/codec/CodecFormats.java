package io.quorate.codec;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.quorate.fuzz.FuzzedFormat;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.DayOfWeek;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;

/** The byte codec itself, read in whatever order the input asks for. */
public final class CodecFormats {
    private static final List<DayOfWeek> DAYS = List.of(DayOfWeek.values());
    private static final int MOST_NESTED = 3;

    private CodecFormats() {}

    /** Fields of every kind, each after a tag that says which method reads it. */
    public static FuzzedFormat fields() {
        return new FuzzedFormat("codec fields", CodecFormats::acceptsFields, List.of(sample()));
    }

    /** A stream of records. */
    public static FuzzedFormat records() {
        byte[] stream =
                ByteWriter.growing(0).putBytes(sample()).putBytes(new byte[0]).toBytes();
        return new FuzzedFormat("codec records", CodecFormats::acceptsRecords, List.of(stream));
    }

    private static byte[] sample() {
        ByteWriter out = ByteWriter.growing(0);
        out.putByte(0)
                .putInt(-1)
                .putByte(1)
                .putLong(-2)
                .putByte(2)
                .putLong(3)
                .putByte(3)
                .putBoolean(true);
        out.putByte(4).putEnum(DayOfWeek.SUNDAY).putByte(5).putUuid(new UUID(4, 5));
        out.putByte(6).putBytes(new byte[2]).putByte(7).putString("é\uFFFD");
        out.putByte(8).putOptional(value -> value.putByte(0).putInt(6));
        return out.putByte(9)
                .putList(List.of("a", ""), (text, to) -> to.putByte(7).putString(text))
                .toBytes();
    }

    private static boolean acceptsFields(byte[] input) {
        ByteReader in = new ByteReader(input);
        ByteWriter out = ByteWriter.growing(0);
        try {
            while (in.remaining() > 0) {
                out.put(readField(in, 0));
            }
        } catch (MalformedException refused) {
            return false;
        }
        assertArrayEquals(input, out.toBytes(), "the round trip");
        return true;
    }

    /** Returns something that writes the field again, with its tag. */
    private static Encodable readField(ByteReader in, int depth) throws MalformedException {
        ByteReader.require(depth <= MOST_NESTED, "fields are nested too deeply");
        int tag = in.getByte();
        ByteReader.Decoder<Encodable> nested = from -> readField(from, depth + 1);
        return switch (tag) {
            case 0 -> field(tag, in.getInt(), ByteWriter::putInt);
            case 1 -> field(tag, in.getLong(), ByteWriter::putLong);
            case 2 -> field(tag, in.getNatural(), ByteWriter::putLong);
            case 3 -> field(tag, in.getBoolean(), ByteWriter::putBoolean);
            case 4 -> field(tag, in.getEnum(DAYS), ByteWriter::putEnum);
            case 5 -> field(tag, in.getUuid(), ByteWriter::putUuid);
            case 6 -> field(tag, in.getBytes(), ByteWriter::putBytes);
            case 7 -> field(tag, in.getString(), ByteWriter::putString);
            case 8 -> field(tag, in.getOptional(nested), ByteWriter::putOptional);
            case 9 -> field(tag, in.getList(Integer.MAX_VALUE, nested), ByteWriter::putList);
            default -> throw new MalformedException("a tag is unknown");
        };
    }

    private static <T> Encodable field(int tag, T value, BiConsumer<ByteWriter, T> encoder) {
        return out -> encoder.accept(out.putByte(tag), value);
    }

    private static boolean acceptsRecords(byte[] input) throws IOException {
        ByteArrayInputStream in = new ByteArrayInputStream(input);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            while (in.available() > 0) {
                RecordStreams.writeBytes(out, RecordStreams.readBytes(in, Integer.MAX_VALUE));
            }
        } catch (MalformedException refused) {
            return false;
        }
        assertArrayEquals(input, out.toByteArray(), "the round trip");
        return true;
    }
}
