package io.quorate.jdbc.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ConnectionTimeZoneTest {
    private static final Instant END = Instant.parse("2110-01-01T00:00:00Z");

    @Test
    void everyZoneHasTheJdksOffsetsAroundEachOfItsChanges() {
        for (String name : ZoneId.getAvailableZoneIds()) {
            ZoneRules rules = ZoneId.of(name).getRules();
            ConnectionTimeZone zone = ConnectionTimeZone.of(ZoneId.of(name));
            assertThat(zone.offsetAt(END.getEpochSecond())).as(name).isEqualTo(rules.getOffset(END));

            for (ZoneOffsetTransition change = rules.previousTransition(END);
                    change != null;
                    change = rules.previousTransition(change.getInstant())) {
                for (int seconds : new int[] {-1, 0}) {
                    Instant instant = change.getInstant().plusSeconds(seconds);
                    assertThat(zone.offsetAt(instant.getEpochSecond())).as(name).isEqualTo(rules.getOffset(instant));
                    for (LocalDateTime edge : List.of(change.getDateTimeBefore(), change.getDateTimeAfter())) {
                        LocalDateTime local = edge.plusSeconds(seconds);
                        assertThat(zone.offsetOf(local)).as(name).isEqualTo(rules.getOffset(local));
                    }
                }
            }
        }
    }

    /** A replica bounds the bytes of the requests that it holds, and each statement in them can have its own zone. */
    @Test
    void aZoneTakesLittleMoreMemoryThanItsBytes() throws MalformedException {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        ConnectionTimeZone.read(withAThousandChangesFrom(0));
        ByteReader request = withAThousandChangesFrom(1);

        long before = threads.getCurrentThreadAllocatedBytes();
        ConnectionTimeZone zone = ConnectionTimeZone.read(request);

        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(4L * zone.size());
    }

    private static ByteReader withAThousandChangesFrom(int second) {
        byte[] rules = SqlEncoding.newWriter()
                .putList(List.of(0, 3600), (offset, out) -> out.putInt(offset))
                .putList(
                        IntStream.rangeClosed(1, 1000).boxed().toList(),
                        (change, out) -> out.putByte(0)
                                .putInt(second + change * 1_000_000)
                                .putByte(change % 2))
                .putList(List.of(), (yearly, out) -> {})
                .toBytes();
        return new ByteReader(SqlEncoding.newWriter().putBytes(rules).toBytes());
    }
}
