package io.quorate.jdbc.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.List;
import java.util.TimeZone;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class ResultConversionsTest {
    private static final Calendar TOKYO = Calendar.getInstance(TimeZone.getTimeZone("Asia/Tokyo"));

    @Test
    void aNumberIsRoundedButNeverWrapped() throws SQLException {
        assertThat(ResultConversions.convert(new BigDecimal("2.5"), Integer.class))
                .isEqualTo(3);
        assertThat(ResultConversions.convert(" 12 ", long.class)).isEqualTo(12);
        failsWith("22003", () -> ResultConversions.convert(128, Byte.class));
        failsWith("22003", () -> ResultConversions.convert(1L << 31, Integer.class));
        failsWith("22003", () -> ResultConversions.convert(new BigDecimal("9223372036854775808"), Long.class));
        failsWith("22003", () -> ResultConversions.convert(1e300, Float.class));
        failsWith("22003", () -> ResultConversions.convert("1e-999999999", Long.class));
        failsWith("22018", () -> ResultConversions.convert(Double.NaN, Long.class));
        failsWith("22018", () -> ResultConversions.convert("twelve", Long.class));
    }

    @Test
    void timesSurviveTheirText() throws SQLException {
        for (Object value : List.of(
                LocalDate.of(2024, 2, 29),
                LocalTime.of(1, 2),
                LocalDateTime.of(2024, 2, 29, 1, 2, 3, 400),
                OffsetTime.of(1, 2, 3, 0, ZoneOffset.ofHoursMinutes(5, 30)),
                OffsetDateTime.of(2024, 2, 29, 1, 2, 3, 0, ZoneOffset.ofHours(-8)))) {
            assertThat(ResultConversions.convert(ResultConversions.convert(value, String.class), value.getClass()))
                    .isEqualTo(value);
        }
        assertThat(ResultConversions.convert(LocalDateTime.of(2024, 2, 29, 1, 2), String.class))
                .isEqualTo("2024-02-29 01:02:00");
        failsWith("22018", () -> ResultConversions.convert("2023-02-29", LocalDate.class));
        failsWith("22018", () -> ResultConversions.convert(LocalTime.NOON, LocalDate.class));
    }

    @Test
    void aCalendarGivesTheZoneOfAValueThatHasNone() throws SQLException {
        LocalDateTime nine = LocalDateTime.of(2024, 1, 1, 9, 0, 0, 5);
        Timestamp stamp = ResultConversions.toTimestamp(nine, TOKYO);
        assertThat(stamp.toInstant()).isEqualTo(Instant.parse("2024-01-01T00:00:00.000000005Z"));
        assertThat(LegacyDateTimes.local(stamp, TOKYO)).isEqualTo(nine);
        assertThat(ResultConversions.toTimestamp(nine.atOffset(ZoneOffset.UTC), TOKYO)
                        .toInstant())
                .isEqualTo(nine.toInstant(ZoneOffset.UTC));
    }

    @Test
    void oldDatesKeepTheirFields() {
        assertThat(LegacyDateTimes.date(LocalDate.of(1066, 10, 14), null)).hasToString("1066-10-14");
        LocalDateTime ides = LocalDateTime.of(-43, 3, 15, 12, 0);
        assertThat(LegacyDateTimes.local(LegacyDateTimes.timestamp(ides, TOKYO), TOKYO))
                .isEqualTo(ides);
    }

    @Test
    void aParameterThatWouldBeAlteredIsRefused() {
        failsWith("22021", () -> ParameterConversions.of("half \uD83D"));
        failsWith("22021", () -> ParameterConversions.of("\uDE00 half"));
        failsWith("22023", () -> ParameterConversions.read(new StringReader("abc"), 4));
        failsWith("22023", () -> ParameterConversions.read(new ByteArrayInputStream(new byte[3]), 4));
        failsWith("0AQ00", () -> ParameterConversions.of(new Object()));
        failsWith("0AQ00", () -> ParameterConversions.of(1, Types.ARRAY));
    }

    @Test
    void largeObjectsGrowAndCountFromOne() throws Exception {
        Blob blob = new MemoryBlob(new byte[] {1, -2});
        try (OutputStream out = blob.setBinaryStream(2)) {
            out.write(new byte[] {-3, 4});
            out.write(200);
        }
        assertThat(blob.getBytes(1, 99)).containsExactly(1, -3, 4, -56);
        assertThat(blob.position(new byte[] {4}, 1)).isEqualTo(3);
        failsWith("22023", () -> blob.getBytes(0, 1));
        Clob clob = new MemoryClob("hello");
        clob.truncate(4);
        clob.setString(5, "ish");
        assertThat(ParameterConversions.of(clob)).isEqualTo("hellish");
        clob.free();
        failsWith("HY010", clob::length);
    }

    private static void failsWith(String state, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo(state));
    }
}
