package io.quorate.jdbc.protocol;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneOffsetTransitionRule;
import java.time.zone.ZoneRules;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * A connection's time zone, which requests carry as its full rules instead of its name. Each JDK has its own edition of
 * the time zone database. Replicas that looked a name up could therefore disagree with one another, or with their own
 * logs after an upgrade.
 */
public final class ConnectionTimeZone {
    static final int MAX_BYTES = 8192;

    private static final int MAX_TRANSITIONS = 1000;
    private static final int MAX_YEARLY_RULES = 4;
    /**
     * The cache of decoded zones is emptied when it grows past this size, so that clients cannot fill the heap with it.
     */
    private static final int KEPT = 64;

    /** About three million years. Later moments have the offset of this one, since JDKs differ near their last year. */
    private static final long LAST_SECOND = 100_000_000_000_000L;

    private static final Map<ZoneId, ConnectionTimeZone> BY_ID = new ConcurrentHashMap<>();
    private static final Map<ByteBuffer, ConnectionTimeZone> BY_BYTES = new ConcurrentHashMap<>();

    public static final ConnectionTimeZone UTC = of(ZoneOffset.UTC);

    private final byte[] bytes;
    private final ZoneOffsetTable changes;

    private ConnectionTimeZone(byte[] bytes, ZoneOffsetTable changes) {
        this.bytes = bytes;
        this.changes = changes;
    }

    /** The zone with the rules that this JVM has for it. */
    public static ConnectionTimeZone of(ZoneId id) {
        return BY_ID.computeIfAbsent(id, unknown -> decode(encode(id.getRules())));
    }

    public boolean isUtc() {
        return equals(UTC);
    }

    public ZoneOffset offsetAt(long epochSecond) {
        return ZoneOffset.ofTotalSeconds(
                changes.offset(Math.max(-LAST_SECOND, Math.min(LAST_SECOND, epochSecond)), false));
    }

    /**
     * Returns the offset for a local time. A time that a change of offset skips or repeats gets the offset from before
     * that change.
     */
    public ZoneOffset offsetOf(LocalDateTime local) {
        long second = local.toEpochSecond(ZoneOffset.UTC);
        return Math.abs(second) > LAST_SECOND
                ? offsetAt(second)
                : ZoneOffset.ofTotalSeconds(changes.offset(second, true));
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ConnectionTimeZone zone && Arrays.equals(bytes, zone.bytes);
    }

    @Override
    public int hashCode() {
        return bytes.length;
    }

    /** Returns the length of its encoded rules. */
    public int size() {
        return bytes.length;
    }

    void write(ByteWriter out) {
        out.putBytes(bytes);
    }

    static ConnectionTimeZone read(ByteReader in) throws MalformedException {
        byte[] bytes = in.getBytes(MAX_BYTES);
        if (BY_BYTES.size() > KEPT) {
            BY_BYTES.clear();
        }
        return BY_BYTES.computeIfAbsent(ByteBuffer.wrap(bytes), unknown -> decode(bytes));
    }

    /**
     * Writes three lists. The first has the distinct offsets, starting with the one that holds before any change. The
     * second has each change, as five bytes of epoch seconds and the index of its new offset. The third has the yearly
     * rules that apply after the last change.
     */
    private static byte[] encode(ZoneRules rules) {
        List<ZoneOffset> offsets = Stream.concat(
                        Stream.of(rules.getOffset(Instant.ofEpochSecond(-LAST_SECOND))),
                        rules.getTransitions().stream().map(ZoneOffsetTransition::getOffsetAfter))
                .distinct()
                .toList();
        return SqlEncoding.newWriter()
                .putList(offsets, ConnectionTimeZone::writeOffset)
                .putList(
                        rules.getTransitions(),
                        (change, to) -> to.putByte((int) (change.toEpochSecond() >> Integer.SIZE))
                                .putInt((int) change.toEpochSecond())
                                .putByte(offsets.indexOf(change.getOffsetAfter())))
                .putList(rules.getTransitionRules(), ConnectionTimeZone::writeYearly)
                .toBytes();
    }

    private static ConnectionTimeZone decode(byte[] bytes) {
        ByteReader in = SqlEncoding.newReader(bytes);
        try {
            List<ZoneOffset> offsets = in.getList(MAX_TRANSITIONS, ConnectionTimeZone::readOffset);
            long[] moments = new long[in.getCount(MAX_TRANSITIONS)];
            int[] seconds = new int[moments.length + 1];
            seconds[0] = offsets.get(0).getTotalSeconds();
            for (int i = 0; i < moments.length; i++) {
                moments[i] = ((long) (byte) in.getByte() << Integer.SIZE) | Integer.toUnsignedLong(in.getInt());
                seconds[i + 1] = offsets.get(in.getByte()).getTotalSeconds();
                if (seconds[i + 1] == seconds[i] || (i > 0 && moments[i - 1] >= moments[i])) {
                    throw new DateTimeException("A change is empty or out of order");
                }
            }
            List<ZoneOffsetTransitionRule> yearly =
                    in.getList(moments.length > 0 ? MAX_YEARLY_RULES : 0, ConnectionTimeZone::readYearly);
            in.requireEnd();
            return new ConnectionTimeZone(bytes, new ZoneOffsetTable(moments, seconds, yearly));
        } catch (MalformedException | DateTimeException | IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new SqlProtocolException("a time zone", new MalformedException("its rules are impossible"));
        }
    }

    private static void writeYearly(ZoneOffsetTransitionRule rule, ByteWriter out) {
        out.putByte(rule.getMonth().getValue())
                .putByte(rule.getDayOfMonthIndicator())
                .putByte(rule.getDayOfWeek() == null ? 0 : rule.getDayOfWeek().getValue())
                .putInt(rule.getLocalTime().toSecondOfDay())
                .putBoolean(rule.isMidnightEndOfDay())
                .putEnum(rule.getTimeDefinition());
        Stream.of(rule.getStandardOffset(), rule.getOffsetBefore(), rule.getOffsetAfter())
                .forEach(offset -> writeOffset(offset, out));
    }

    private static ZoneOffsetTransitionRule readYearly(ByteReader in) throws MalformedException {
        Month month = Month.of(in.getByte());
        int day = (byte) in.getByte();
        int weekday = in.getByte();
        if (day > month.minLength()) {
            throw new DateTimeException("Not every year has that day");
        }
        return ZoneOffsetTransitionRule.of(
                month,
                day,
                weekday == 0 ? null : DayOfWeek.of(weekday),
                LocalTime.ofSecondOfDay(in.getInt()),
                in.getBoolean(),
                SqlEncoding.getEnum(in, ZoneOffsetTransitionRule.TimeDefinition.values(), "TimeDefinition"),
                readOffset(in),
                readOffset(in),
                readOffset(in));
    }

    private static void writeOffset(ZoneOffset offset, ByteWriter out) {
        out.putInt(offset.getTotalSeconds());
    }

    private static ZoneOffset readOffset(ByteReader in) throws MalformedException {
        return ZoneOffset.ofTotalSeconds(in.getInt());
    }
}
