package io.quorate.fuzz;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Packs several byte strings into one fuzzer input, each after a length of two bytes. Splitting accepts any input, so
 * no mutation is wasted.
 */
public final class MultipartInput {
    private MultipartInput() {}

    public static byte[] join(List<byte[]> pieces) {
        ByteBuffer joined = ByteBuffer.allocate(pieces.stream()
                .mapToInt(piece -> Character.BYTES + piece.length)
                .sum());
        pieces.forEach(piece -> joined.putChar((char) piece.length).put(piece));
        return joined.array();
    }

    public static List<byte[]> split(byte[] input, int most) {
        List<byte[]> pieces = new ArrayList<>();
        ByteBuffer rest = ByteBuffer.wrap(input);
        while (rest.remaining() >= Character.BYTES && pieces.size() < most) {
            int length = rest.getChar();
            byte[] piece = new byte[Math.min(length, rest.remaining())];
            rest.get(piece);
            pieces.add(piece);
        }
        return pieces;
    }
}
