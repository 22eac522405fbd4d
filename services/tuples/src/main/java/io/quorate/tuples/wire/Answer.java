package io.quorate.tuples.wire;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.List;

/**
 * The reply to a list of operations, to a wait, or to a request that only succeeds or fails.
 *
 * @param applied false if nothing changed: a required operation did not succeed, or a wait ended without a match
 * @param found the result of each operation that ran. A required operation that did not succeed is the last.
 */
public record Answer(boolean applied, List<Found> found) {
    public static final Answer YES = new Answer(true, List.of());
    public static final Answer NO = new Answer(false, List.of());

    /**
     * The result of one operation.
     *
     * @param number depends on the operation: a count, or the number of a new tuple, of a loan, or of a page's last
     *     tuple
     */
    public record Found(boolean succeeded, long number, List<byte[]> tuples) {
        public static final Found NOTHING = new Found(false, 0, List.of());
        public static final Found SUCCESS = new Found(true, 0, List.of());

        /** Returns the length of this result's encoding. */
        public long bytes() {
            long bytes = 13;
            for (byte[] tuple : tuples) {
                bytes += Integer.BYTES + tuple.length;
            }
            return bytes;
        }
    }

    public static Answer decode(byte[] bytes) {
        return TupleEncoding.decode(bytes, in -> {
            Source.require(in.getByte() == Request.FORMAT, "the cluster runs another service");
            return new Answer(in.getBoolean(), TupleEncoding.getList(in, Limits.MANY, "results", Answer::readFound));
        });
    }

    private static Found readFound(Source in) throws MalformedException {
        return new Found(
                in.getBoolean(),
                in.getLong(),
                TupleEncoding.getList(in, Limits.MANY, "tuples", from -> Fields.read(from, false)));
    }

    public byte[] toBytes() {
        long bytes = 6;
        for (Found one : found) {
            bytes += one.bytes();
        }
        Limits.require(bytes <= Limits.ANSWER_BYTES, "bytes in one answer; ask for fewer tuples", Limits.ANSWER_BYTES);
        Sink out = Sink.growing((int) bytes).putByte(Request.FORMAT).putBoolean(applied);
        return out.putList(
                        found,
                        (one, to) -> to.putBoolean(one.succeeded)
                                .putLong(one.number)
                                .putList(one.tuples, (tuple, into) -> into.putBytes(tuple)))
                .toBytes();
    }
}
