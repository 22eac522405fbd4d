package io.quorate.sql.portable.store.h2;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import org.junit.jupiter.api.Test;

/** H2 stores these names in a replica's database files, so a rename would break the files of an earlier release. */
class StoredClassNamesTest {
    @Test
    void theNamesInH2sFilesStayTheSame() {
        assertThat(PortableTableEngine.class.getName())
                .isEqualTo("io.quorate.sql.portable.store.h2.PortableTableEngine");
        assertThat(LetterCaseFunctions.class.getName())
                .isEqualTo("io.quorate.sql.portable.store.h2.LetterCaseFunctions");
        assertThat(LetterCaseFunctions.class.getMethods())
                .extracting(Method::getName)
                .contains("upper", "lower");
    }
}
