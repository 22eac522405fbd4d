package io.quorate.tuples.wire;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.List;

/**
 * How a step ended.
 *
 * @param applied false if a required operation did not succeed, which is then the last, or if a wait ended with nothing
 */
public record Answer(boolean applied, List<Found> found) {
    public static final Answer YES = new Answer(true, List.of());
    public static final Answer NO = new Answer(false, List.of());

    /**
     * How one operation ended.
     *
     * @param number a count, or the number of a new tuple, of a loan or of a page's last tuple
     */
    public record Found(boolean succeeded, long number, List<byte[]> tuples) {
        public static final Found NOTHING = new Found(false, 0, List.of());
        public static final Found SUCCESS = new Found(true, 0, List.of());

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
