package io.quorate.sql.h2.translate;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.jdbc.text.StableCaseMapping;
import io.quorate.sql.syntax.TokenCursor;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The checksums are those of JDK 17, and every later one must give them too. */
class AnyJdkTest {
    @Test
    void floatsReadBackAndHaveTheSameDigits() {
        Random random = new Random(1);
        StringBuilder all = new StringBuilder();
        for (int i = 0; i < 20_000; i++) {
            double number = i % 2 == 0
                    ? Double.longBitsToDouble(random.nextLong())
                    : Double.parseDouble(random.nextInt(1000) + "E" + (random.nextInt(80) - 40));
            String wide = FloatFormatter.text(number);
            String narrow = FloatFormatter.text((float) number);
            assertThat(Double.valueOf(wide)).isEqualTo(Double.valueOf(number));
            assertThat(Float.valueOf(narrow)).isEqualTo(Float.valueOf((float) number));
            all.append(wide).append(narrow);
        }
        assertThat(all.toString().hashCode()).isEqualTo(-903909686);
    }

    @Test
    void everyCharacterHasTheSameCasesAndPlaceInAName() {
        StringBuilder all = new StringBuilder();
        for (int point = 0; point < 0x20000; point++) {
            String text = "a" + Character.toString(point);
            all.append(StableCaseMapping.upper(text)).append(StableCaseMapping.lower(text));
            all.append(point > '~' ? new TokenCursor(text).peek(0).text() : "");
        }
        assertThat(all.toString().hashCode()).isEqualTo(-2072601773);
    }
}
