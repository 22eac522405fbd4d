package io.quorate.sql.h2;

import io.quorate.jdbc.protocol.ConnectionTimeZone;
import io.quorate.sql.syntax.SqlError;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.h2.util.DateTimeUtils;
import org.h2.util.TimeZoneProvider;

/**
 * Gives H2 the time zone of the statement that is running, in place of this JVM's.
 *
 * <p>It also keeps H2 from reading this replica's clock. H2 does that to give a TIME a date or a zone, in implicit
 * conversions that the parser cannot see. It always asks the zone for an offset at that point, so the statement is
 * refused there.
 */
final class StatementTimeZone extends TimeZoneProvider {
    private static final StackWalker STACK = StackWalker.getInstance();

    @Override
    public int getTimeZoneOffsetUTC(long epochSeconds) {
        boolean readsClock = STACK.walk(frames -> frames.skip(1)
                .limit(1)
                .anyMatch(caller -> caller.getClassName().equals(DateTimeUtils.class.getName())
                        && caller.getMethodName().equals("currentTimestamp")));
        if (readsClock) {
            throw H2Call.current()
                    .stop(SqlError.refused(
                            "Converting a TIME to a timestamp, or to or from a time zone", "it takes today's date"));
        }
        return H2Call.zone().offsetAt(epochSeconds).getTotalSeconds();
    }

    @Override
    public int getTimeZoneOffsetLocal(long dateValue, long timeNanos) {
        ConnectionTimeZone zone = H2Call.zone();
        return zone.isUtc()
                ? 0
                : zone.offsetOf(LocalDateTime.ofEpochSecond(
                                UTC.getEpochSecondsFromLocal(dateValue, timeNanos), 0, ZoneOffset.UTC))
                        .getTotalSeconds();
    }

    @Override
    public long getEpochSecondsFromLocal(long dateValue, long timeNanos) {
        return UTC.getEpochSecondsFromLocal(dateValue, timeNanos) - getTimeZoneOffsetLocal(dateValue, timeNanos);
    }

    @Override
    public String getId() {
        return UTC.getId();
    }

    @Override
    public String getShortId(long epochSeconds) {
        return UTC.getShortId(epochSeconds);
    }
}
