package io.quorate.sql.portable;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CasesTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anUncorrectedCallIsChargedAsInTheFirstRelease(boolean up) {
        assertThat(Cases.sql("x", up, false)).startsWith("TRANSLATE(x, '").hasSize(366);
    }
}
