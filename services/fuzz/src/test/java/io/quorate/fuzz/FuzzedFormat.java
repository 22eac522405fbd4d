package io.quorate.fuzz;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.quorate.codec.ByteReader;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * One decoder under test.
 *
 * @param samples valid inputs, from which the fuzzer starts
 * @param fixedBytes what reading may allocate whatever the input, in buffers of a fixed size
 * @param bytesPerByte what it may allocate beyond that for each byte of input
 */
public record FuzzedFormat(String name, Check check, List<byte[]> samples, long fixedBytes, long bytesPerByte) {
    /**
     * The default allowance for each byte of input. It covers the objects that a few bytes can decode to, and the
     * copies that the checks make.
     */
    private static final int BYTES_PER_BYTE = 256;

    /** Decodes, and asserts what must hold of the result. Whatever it throws is a finding. */
    public interface Check {
        /** False if the decoder refused the input in the way that it declares. */
        boolean accepts(byte[] input) throws Exception;
    }

    /** Restores a state from its bytes, and writes it again. */
    public interface Restorer {
        byte[] restored(byte[] state) throws IOException;
    }

    public FuzzedFormat(String name, Check check, List<byte[]> samples, long fixedBytes) {
        this(name, check, samples, fixedBytes, BYTES_PER_BYTE);
    }

    public FuzzedFormat(String name, Check check, List<byte[]> samples) {
        this(name, check, samples, 128 << 10);
    }

    /**
     * Corrects the input's checksums seven times in eight, so that most mutations get past them. The choice depends on
     * a hash of the whole input. If it were a flag in the input, the fuzzer might keep only a sample with correction
     * turned off, all of whose mutations fail the checksum.
     */
    public static byte[] mostlyFixed(byte[] input, UnaryOperator<byte[]> fix) {
        return Arrays.hashCode(input) % 8 == 0 ? input : fix.apply(input.clone());
    }

    /** The check for an encoding that is canonical: whatever is accepted must be what encoding it gives. */
    public static Check canonical(ByteReader.Decoder<? extends Encodable> decoder) {
        return input -> {
            try {
                assertArrayEquals(input, ByteReader.whole(input, decoder).toBytes(), "the round trip");
                return true;
            } catch (MalformedException refused) {
                return false;
            }
        };
    }

    /**
     * Returns the check for a format in which one state has several encodings. An accepted input may change when it is
     * first rewritten, but must not change when it is rewritten again.
     */
    public static Check stable(Restorer restorer) {
        return input -> {
            byte[] once;
            try {
                once = restorer.restored(input);
            } catch (IOException refused) {
                return false;
            }
            assertArrayEquals(once, restorer.restored(once), "the round trip");
            return true;
        };
    }
}
