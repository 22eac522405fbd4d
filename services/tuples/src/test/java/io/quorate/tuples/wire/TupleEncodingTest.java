package io.quorate.tuples.wire;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.ServiceException;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class TupleEncodingTest {
    /** These texts are replies to ordered commands, so an old log must give the same ones when it is replayed. */
    @Test
    void aMalformedRequestIsRefusedInTheWordsOfEarlierReleases() {
        assertRefused("71", "they end too early");
        assertRefused("71 05 00", "bytes follow its end");
        assertRefused("71 07 02", "a flag is neither 0 nor 1");
        assertRefused("71 04 00 00 00 02 61", "a count is out of range");
        assertRefused("71 04 00 00 00 01 ff", "a name is not allowed");
        assertRefused("71 06 ff ff ff ff ff ff ff ff", "a number is out of range");
        assertRefused("71 00 00 00 00 01 61 00 00 00 09 63", "they end too early");
    }

    private static void assertRefused(String hex, String reason) {
        assertThatThrownBy(() -> TupleRequest.decode(HexFormat.ofDelimiter(" ").parseHex(hex)))
                .isInstanceOf(ServiceException.class)
                .hasMessage("The bytes are not the tuple space's: " + reason + ".");
    }
}
