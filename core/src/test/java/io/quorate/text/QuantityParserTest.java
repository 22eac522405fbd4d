package io.quorate.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantityParserTest {
    @ParameterizedTest
    @CsvSource({
        "4096,4096",
        "4096 B,4096",
        "1.5b,1",
        "+2 bytes,2",
        "1k,1024",
        "1Ki,1024",
        "1kB,1000",
        "1.25MiB,1310720",
        "1.5GB,1500000000",
        "1_024 tb,1024000000000000",
        "999999999999999999999TiB,9223372036854775807"
    })
    void readsSizes(String text, long bytes) {
        assertThat(QuantityParser.BYTES.parse(text)).contains(bytes);
    }

    @ParameterizedTest
    @CsvSource({
        "1.5ms,1",
        "1.5s,1500",
        "0.0625 S,62",
        "2 minutes,120000",
        "3M,180000",
        "1_000 millis,1000",
        "1d,86400000"
    })
    void aDurationMeansTheSameInASettingAndOnACommandLine(String text, long millis) {
        assertThat(QuantityParser.MILLIS.parse(text)).contains(millis);
        assertThat(QuantityParser.durationArgument(text)).contains(Duration.ofMillis(millis));
        assertThat(QuantityParser.lacksUnit(text)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"2,2000", "1_0,10000", "0.250s,250"})
    void onlyACommandLineTakesBareSecondsAndThreeDecimals(String text, long millis) {
        assertThat(QuantityParser.MILLIS.parse(text)).isEmpty();
        assertThat(QuantityParser.durationArgument(text)).contains(Duration.ofMillis(millis));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-1", "1,000", "1.000", "1.", "1e3", "1.024MB", "5 furlongs"})
    void refusesWhatIsAmbiguousOrNoQuantity(String text) {
        assertThat(QuantityParser.values())
                .allSatisfy(
                        quantityParser -> assertThat(quantityParser.parse(text)).isEmpty());
    }

    @Test
    void aCountIsWhole() {
        assertThat(QuantityParser.COUNT.parse("10.0")).contains(10L);
        assertThat(QuantityParser.COUNT.parse("10.5")).isEmpty();
    }
}
