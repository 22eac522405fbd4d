package io.quorate.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.management.ThreadMXBean;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.time.DayOfWeek;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CodecTest {
    private static final int SEEDS = 300;
    private static final List<DayOfWeek> DAYS = List.of(DayOfWeek.values());

    /** A value with a field of each kind, which can hold others like it. */
    private record Sample(
            int small,
            int medium,
            long large,
            boolean flag,
            DayOfWeek day,
            UUID id,
            byte[] bytes,
            String text,
            Sample next,
            List<Sample> children)
            implements Encodable {
        static Sample random(Random random, int depth) {
            byte[] bytes = new byte[random.nextInt(12)];
            random.nextBytes(bytes);
            int[] characters = random.ints(random.nextInt(5), 0, 5)
                    .map(index -> new int[] {0, 'a', 0xE9, 0xFFFD, 0x1F600}[index])
                    .toArray();
            return new Sample(
                    random.nextInt(256),
                    random.nextInt(),
                    random.nextLong(),
                    random.nextBoolean(),
                    DAYS.get(random.nextInt(DAYS.size())),
                    new UUID(random.nextLong(), random.nextLong()),
                    bytes,
                    new String(characters, 0, characters.length),
                    depth > 0 && random.nextBoolean() ? random(random, depth - 1) : null,
                    Stream.generate(() -> random(random, depth - 1))
                            .limit(depth > 0 ? random.nextInt(3) : 0)
                            .toList());
        }

        static Sample decode(ByteReader in) throws MalformedException {
            return new Sample(
                    in.getByte(),
                    in.getInt(),
                    in.getLong(),
                    in.getBoolean(),
                    in.getEnum(DAYS),
                    in.getUuid(),
                    in.getBytes(),
                    in.getString(),
                    in.getOptional(Sample::decode),
                    in.getList(Integer.MAX_VALUE, Sample::decode));
        }

        @Override
        public void encode(ByteWriter out) {
            out.putByte(small)
                    .putInt(medium)
                    .putLong(large)
                    .putBoolean(flag)
                    .putEnum(day)
                    .putUuid(id);
            out.putBytes(bytes).putString(text).putOptional(next).putList(children);
        }
    }

    @Test
    void theLayoutIsFixed() {
        Sample sample =
                new Sample(0xFE, 1, -2, true, DayOfWeek.TUESDAY, new UUID(3, 4), new byte[] {5}, "é", null, List.of());

        assertThat(HexFormat.of().formatHex(sample.toBytes()))
                .isEqualTo(
                        "fe 00000001 fffffffffffffffe 01 01 0000000000000003 0000000000000004 0000000105 00000002c3a9 00 00000000"
                                .replace(" ", ""));
    }

    @Test
    void everyKindOfWriterGivesTheSameBytesAndTheyReadBack() throws MalformedException {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            Sample sample = Sample.random(random, 2);
            byte[] bytes = sample.toBytes();
            ByteBuffer direct = ByteBuffer.allocateDirect(bytes.length);
            ByteWriter.into(direct).put(sample);

            assertThat(ByteWriter.growing(random.nextInt(100)).put(sample).toBytes())
                    .as("seed %d", seed)
                    .isEqualTo(bytes);
            assertThat(direct.flip()).as("seed %d", seed).isEqualTo(ByteBuffer.wrap(bytes));
            assertThat(ByteReader.whole(direct, Sample::decode))
                    .as("seed %d", seed)
                    .usingRecursiveComparison()
                    .isEqualTo(sample);
        }
    }

    @Test
    void bytesThatAreCutOrLengthenedAreMalformed() {
        for (int seed = 0; seed < SEEDS / 10; seed++) {
            byte[] bytes = Sample.random(new Random(seed), 1).toBytes();
            for (int length = 0; length <= bytes.length + 1; length++) {
                assertThat(accepts(Arrays.copyOf(bytes, length)))
                        .as("seed %d, length %d", seed, length)
                        .isEqualTo(length == bytes.length);
            }
        }
    }

    @Test
    void changedBytesAreMalformedOrElseTheOnlyEncodingOfAnotherValue() {
        int accepted = 0;
        for (int seed = 0; seed < 10 * SEEDS; seed++) {
            Random random = new Random(seed);
            byte[] bytes = Sample.random(random, 1).toBytes();
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            accepted += accepts(bytes) ? 1 : 0;
        }
        assertThat(accepted).isBetween(SEEDS, 9 * SEEDS);
    }

    @Test
    void aStringIsAcceptedExactlyIfTheJdksStrictDecoderAcceptsIt() {
        byte[] alphabet = HexFormat.of().parseHex("00418090a0bdbfc0c3e0edeff0f4ff");
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            byte[] text = new byte[random.nextInt(5)];
            for (int at = 0; at < text.length; at++) {
                text[at] = alphabet[random.nextInt(alphabet.length)];
            }
            assertThat(readAsString(text)).as(HexFormat.of().formatHex(text)).isEqualTo(decodeStrictly(text));
        }
    }

    @Test
    void aFalseLengthIsRefusedBeforeAnythingIsAllocated() {
        // No JVM can allocate an array of the larger length, so trying would throw an error.
        for (int length : new int[] {Integer.MAX_VALUE, -1}) {
            byte[] claim = ByteWriter.growing(4).putInt(length).toBytes();
            for (ByteReader.Decoder<?> decoder : List.<ByteReader.Decoder<?>>of(
                    ByteReader::getBytes,
                    ByteReader::getString,
                    in -> in.getRaw(in.getInt()),
                    in -> in.getItems(in.getInt(), ByteReader::getByte),
                    in -> in.getList(Integer.MAX_VALUE, ByteReader::getByte))) {
                assertThatThrownBy(() -> ByteReader.whole(claim, decoder)).isInstanceOf(MalformedException.class);
            }
            assertThatThrownBy(() -> new ByteReader(claim).skip(length)).isInstanceOf(MalformedException.class);
            assertThatThrownBy(() -> RecordStreams.readBytes(new ByteArrayInputStream(claim), Integer.MAX_VALUE))
                    .isInstanceOf(MalformedException.class);
        }
    }

    @Test
    void limitsIncludeTheirEnds() throws MalformedException {
        byte[] three =
                ByteWriter.growing(0).putBytes(new byte[] {0, 1, 2, 3, 4}, 1, 3).toBytes();
        byte[] largest = ByteWriter.growing(0).putLong((1L << 61) - 1).toBytes();
        byte[] tooLarge = ByteWriter.growing(0).putLong(1L << 61).toBytes();

        assertThat(new ByteReader(three).getBytes(3)).containsExactly(1, 2, 3);
        assertThatThrownBy(() -> new ByteReader(three).getBytes(2)).hasMessage("a count of 3 is not between 0 and 2");
        assertThat(new ByteReader(largest).getNatural()).isEqualTo((1L << 61) - 1);
        assertThatThrownBy(() -> new ByteReader(tooLarge).getNatural()).hasMessage("a number is out of range");
        assertThat(new ByteReader(new byte[8]).getLong(0, 0)).isZero();
        assertThatThrownBy(() -> new ByteReader(new byte[8]).getLong(1, 2)).hasMessage("a number is out of range");
    }

    @Test
    void aWriterStopsAtItsLimit() {
        ByteWriter bounded = ByteWriter.growing(1, 9, bytes -> new IllegalStateException(bytes + " bytes"))
                .putLong(1)
                .putByte(2);

        assertThatThrownBy(() -> bounded.putInt(3)).hasMessage("13 bytes");
        assertThatThrownBy(() -> ByteWriter.into(ByteBuffer.allocate(3)).putInt(1))
                .isInstanceOf(BufferOverflowException.class);
        assertThatThrownBy(() -> ByteWriter.into(ByteBuffer.allocate(3)).toBytes())
                .isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aGuessThatIsExactCostsNoCopy() {
        ByteWriter out = ByteWriter.growing(Long.BYTES).putLong(1);

        assertThat(out.toBytes()).isSameAs(out.array());
    }

    @Test
    void recordsReadBackInOrderAndLeaveTheRestOfTheStream() throws IOException, MalformedException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteWriter reused = ByteWriter.growing(1);
        RecordStreams.drain(out, reused.putString("the first"));
        RecordStreams.drain(out, reused.putString("next"));
        RecordStreams.write(out, writer -> writer.putString("last"));
        out.write(7);

        ByteArrayInputStream in = new ByteArrayInputStream(out.toByteArray());
        for (String expected : List.of("the first", "next", "last")) {
            assertThat(RecordStreams.<String>read(in, 13, ByteReader::getString))
                    .isEqualTo(expected);
        }
        assertThat(in.readAllBytes()).containsExactly(7);
    }

    /** Also checks that accepted bytes are what writing their value gives. */
    private static boolean accepts(byte[] bytes) {
        try {
            assertThat(ByteReader.whole(bytes, Sample::decode).toBytes()).isEqualTo(bytes);
            return true;
        } catch (MalformedException e) {
            return false;
        }
    }

    private static String readAsString(byte[] text) {
        try {
            return ByteReader.whole(ByteWriter.growing(0).putBytes(text).toBytes(), ByteReader::getString);
        } catch (MalformedException e) {
            return "refused";
        }
    }

    private static String decodeStrictly(byte[] text) {
        try {
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(text))
                    .toString();
        } catch (CharacterCodingException e) {
            return "refused";
        }
    }

    @Test
    void nestedListsCannotEachClaimTheWholeInput() {
        int depth = 200;
        ByteBuffer claims = ByteBuffer.allocate(1 << 20);
        for (int level = 0; level < depth; level++) {
            claims.putInt(claims.remaining() - Integer.BYTES);
        }
        byte[] input = claims.putInt(-1).array();
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

        long before = threads.getCurrentThreadAllocatedBytes();
        Throwable thrown = catchThrowable(() -> ByteReader.whole(input, CodecTest::nestedLists));
        long allocated = threads.getCurrentThreadAllocatedBytes() - before;

        assertThat(thrown).isInstanceOf(MalformedException.class);
        assertThat(allocated).isLessThan(16L * input.length);
    }

    private static List<Object> nestedLists(ByteReader in) throws MalformedException {
        return in.getList(Integer.MAX_VALUE, CodecTest::nestedLists);
    }

    @Test
    void aLittleEndianBufferIsRefused() {
        ByteBuffer buffer = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN);

        assertThatThrownBy(() -> ByteWriter.into(buffer)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> new ByteReader(buffer)).isInstanceOf(IllegalArgumentException.class);
    }
}
