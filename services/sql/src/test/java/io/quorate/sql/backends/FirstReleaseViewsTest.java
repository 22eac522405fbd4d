package io.quorate.sql.backends;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.sql.SqlService;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class FirstReleaseViewsTest {
    @Test
    void aViewThatOnlyTheFirstReleaseRunsBlocksNoChangeButOneToWhatItNames() throws Exception {
        try (ServiceCopy copy = new ServiceCopy("H2", SqlService::portable)) {
            copy.cluster.service().restore(new ByteArrayInputStream(dumpWithViewOfSecondsAsText()));

            assertThat(copy.attempt("SELECT * FROM v", List.of(), false)).startsWith("!0AQ00");
            assertThat(copy.attempt("ALTER TABLE t DROP COLUMN spare", List.of(), false))
                    .isEqualTo("#0");
            assertThat(copy.attempt("ALTER TABLE t RENAME COLUMN seen TO since", List.of(), false))
                    .contains("This would break the view V");
        }
    }

    /** Seconds now have a fraction, which cannot become text. So the view is made of minutes, and changed in the dump. */
    private static byte[] dumpWithViewOfSecondsAsText() throws Exception {
        try (ServiceCopy copy = new ServiceCopy("H2", SqlService::portable)) {
            copy.attempt("CREATE TABLE t (seen TIMESTAMP, spare INT)", List.of(), false);
            copy.attempt(
                    "CREATE VIEW v AS SELECT CAST(EXTRACT(MINUTE FROM seen) AS VARCHAR) s FROM t", List.of(), false);
            ByteArrayOutputStream dump = new ByteArrayOutputStream();
            copy.cluster.service().snapshot(dump);
            return dump.toString(ISO_8859_1).replace("MINUTE", "SECOND").getBytes(ISO_8859_1);
        }
    }
}
