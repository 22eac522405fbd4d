package io.quorate.kv.wire;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The reply to one request of a scan or of a range delete, which take many requests for a large range.
 *
 * @param count how many keys it found, whether or not their rows were asked for
 * @param last the last key that it looked at, after which the next request starts, or null if the range is finished
 */
public record ScanPage(int count, List<byte[]> rows, byte @Nullable [] last) {
    private static final int OVER = 0;
    private static final int AT_LAST_ROW = 1;
    private static final int AT_KEY = 2;

    public static ScanPage read(ByteReader in) throws MalformedException {
        int count = in.getInt();
        List<byte[]> rows = KvEncoding.getList(in, ByteReader::getBytes);
        return new ScanPage(
                count,
                rows,
                switch (in.getByte()) {
                    case OVER -> null;
                    case AT_LAST_ROW -> KvRowFormat.key(rows.get(rows.size() - 1));
                    default -> in.getBytes();
                });
    }

    public byte[] encode() {
        ByteWriter out =
                KvEncoding.newWriter(sizeOf(rows) + 6).putByte(KvRequest.DONE).putInt(count);
        writeRows(rows, out);
        if (last == null) {
            return out.putByte(OVER).toBytes();
        }
        // The last key is not repeated if it is that of the last row, because a row that only just fits in a reply
        // leaves no room for it.
        boolean atRow = !rows.isEmpty() && KvRowFormat.compareKey(rows.get(rows.size() - 1), last) == 0;
        return (atRow ? out.putByte(AT_LAST_ROW) : out.putByte(AT_KEY).putBytes(last)).toBytes();
    }

    public static ByteWriter writeRows(List<byte[]> rows, ByteWriter out) {
        return out.putList(rows, (row, to) -> to.putBytes(row));
    }

    private static int sizeOf(List<byte[]> rows) {
        int bytes = Integer.BYTES;
        for (byte[] row : rows) {
            bytes += Integer.BYTES + row.length;
        }
        return bytes;
    }
}
