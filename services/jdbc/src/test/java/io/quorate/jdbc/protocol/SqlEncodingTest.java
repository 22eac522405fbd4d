package io.quorate.jdbc.protocol;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class SqlEncodingTest {
    /** These texts are replies to ordered commands, so an old log must give the same ones when it is replayed. */
    @Test
    void aMalformedRequestIsRefusedInTheWordsOfEarlierReleases() {
        assertRefused("02", "it ends early");
        assertRefused("02 41 00 00", "2 bytes follow its end");
        assertRefused("02 42 00 00 00 01", "a count of 1 is outside 0 to 0");
        assertRefused("02 42 00 00 00 00 00 00 00 01 ff", "a text is not UTF-8");
        assertRefused("02 43 63", "Topic 99 is unknown");
        assertRefused("02 43 00 00 00 00 01 01 07", "a flag is 7");
    }

    private static void assertRefused(String hex, String reason) {
        assertThatThrownBy(() -> SqlRequest.decode(HexFormat.ofDelimiter(" ").parseHex(hex)))
                .isInstanceOf(SqlProtocolException.class)
                .hasMessage("This is not a request for the SQL service: " + reason + ".");
    }
}
