package io.quorate.tuples.wire;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.util.List;

/**
 * The reply to a list of operations, to a wait, or to a request that only succeeds or fails.
 *
 * @param applied false if nothing changed: a required operation did not succeed, or a wait ended without a match
 * @param found the result of each operation that ran. A required operation that did not succeed is the last.
 */
public record TupleReply(boolean applied, List<OperationResult> found) {
    public static final TupleReply YES = new TupleReply(true, List.of());
    public static final TupleReply NO = new TupleReply(false, List.of());

    /**
     * The result of one operation.
     *
     * @param number depends on the operation: a count, or the number of a new tuple, of a loan, or of a page's last
     *     tuple
     */
    public record OperationResult(boolean succeeded, long number, List<byte[]> tuples) {
        public static final OperationResult NOTHING = new OperationResult(false, 0, List.of());
        public static final OperationResult SUCCESS = new OperationResult(true, 0, List.of());

        /** Returns the length of this result's encoding. */
        public long bytes() {
            long bytes = 13;
            for (byte[] tuple : tuples) {
                bytes += Integer.BYTES + tuple.length;
            }
            return bytes;
        }
    }

    public static TupleReply decode(byte[] bytes) {
        return TupleEncoding.decode(bytes, in -> {
            ByteReader.require(in.getByte() == TupleRequest.FORMAT, "the cluster runs another service");
            return new TupleReply(
                    in.getBoolean(), TupleEncoding.getList(in, TupleLimits.MANY, "results", TupleReply::readFound));
        });
    }

    private static OperationResult readFound(ByteReader in) throws MalformedException {
        return new OperationResult(
                in.getBoolean(),
                in.getLong(),
                TupleEncoding.getList(in, TupleLimits.MANY, "tuples", from -> TupleFields.read(from, false)));
    }

    public byte[] toBytes() {
        long bytes = 6;
        for (OperationResult one : found) {
            bytes += one.bytes();
        }
        TupleLimits.require(
                bytes <= TupleLimits.ANSWER_BYTES,
                "bytes in one answer; ask for fewer tuples",
                TupleLimits.ANSWER_BYTES);
        ByteWriter out =
                ByteWriter.growing((int) bytes).putByte(TupleRequest.FORMAT).putBoolean(applied);
        return out.putList(
                        found,
                        (one, to) -> to.putBoolean(one.succeeded)
                                .putLong(one.number)
                                .putList(one.tuples, (tuple, into) -> into.putBytes(tuple)))
                .toBytes();
    }
}
