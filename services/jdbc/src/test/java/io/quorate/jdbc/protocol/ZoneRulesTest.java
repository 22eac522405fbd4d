package io.quorate.jdbc.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransitionRule.TimeDefinition;
import java.util.List;
import org.junit.jupiter.api.Test;

class ZoneRulesTest {
    private static final int HOUR = 3600;

    @Test
    void everyZoneOfTheJdkIsAccepted() {
        Instant summer = Instant.parse("2050-07-01T00:00:00Z");
        assertThat(ZoneId.getAvailableZoneIds().stream().map(ZoneId::of))
                .allSatisfy(id -> assertThat(Zone.of(id).offsetAt(summer.getEpochSecond()))
                        .isEqualTo(id.getRules().getOffset(summer)));
    }

    @Test
    void yearlyRulesMayNotBeginBefore1900() {
        assertThat(withYearlyRuleFrom(1900).isUtc()).isFalse();
        assertThatThrownBy(() -> withYearlyRuleFrom(1899)).isInstanceOf(MalformedException.class);
        assertThatThrownBy(() -> withYearlyRuleFrom(-15_000)).isInstanceOf(MalformedException.class);
    }

    private static Zone withYearlyRuleFrom(int year) {
        long second = LocalDate.of(year, 1, 1).atStartOfDay().toEpochSecond(ZoneOffset.UTC);
        byte[] rules = new Encoder()
                .writeList(List.of(0, HOUR), (offset, out) -> out.writeInt(offset))
                .writeList(
                        List.of(second),
                        (at, out) -> out.writeByte((int) (at >> Integer.SIZE))
                                .writeInt(at.intValue())
                                .writeByte(1))
                .writeList(
                        List.of(3),
                        (month, out) -> out.writeByte(month)
                                .writeByte(1)
                                .writeByte(0)
                                .writeInt(0)
                                .writeFlag(false)
                                .writeEnum(TimeDefinition.UTC)
                                .writeInt(0)
                                .writeInt(0)
                                .writeInt(HOUR))
                .toBytes();
        return Zone.read(new Decoder(new Encoder().writeBytes(rules).toBytes(), "a request"));
    }
}
