package io.quorate.sql.portable.translate.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LetterCaseMappingTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anUncorrectedCallIsChargedAsInTheFirstRelease(boolean up) {
        assertThat(LetterCaseMapping.sql("x", up, false))
                .startsWith("TRANSLATE(x, '")
                .hasSize(366);
    }
}
