package io.quorate.kv.wire;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.ServiceException;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class KvEncodingTest {
    /** These texts are replies to ordered commands, so an old log must give the same ones when it is replayed. */
    @Test
    void aMalformedRequestIsRefusedInTheWordsOfEarlierReleases() {
        assertRefused("01", "it is cut short");
        assertRefused("01 02 ff ff ff ff", "it is cut short");
        assertRefused("01 1b 00", "bytes follow its end");
        assertRefused("01 06 00 00 00 01 61 02", "a flag is neither 0 nor 1");
        assertRefused("01 1c 09", "choice 9 is unknown");
        assertRefused("01 10 00 01 00 01", "a list has more than 65536 items");
        assertRefused("01 10 00 00 00 00 00 00 00 09 63", "operation 99 is unknown");
    }

    private static void assertRefused(String hex, String reason) {
        assertThatThrownBy(() -> KvRequest.decode(HexFormat.ofDelimiter(" ").parseHex(hex)))
                .isInstanceOf(ServiceException.class)
                .hasMessage("This is not a request for the key-value store: " + reason + ".");
    }
}
