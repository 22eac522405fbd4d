package io.quorate.testkit.simulation.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.crypto.Digest;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RevocationCheckerTest {
    private static final TransferMessage.Chunk CHUNK = new TransferMessage.Chunk(Digest.ZERO, 0, new byte[1]);

    private final List<String> violations = new ArrayList<>();
    private final RevocationChecker checker = new RevocationChecker(violations::add);

    @Test
    void aRevokedIdentityMayOnlyBeRefusedOnceTheTimeIsUp() {
        checker.onRevoked("eve", 1000);
        checker.onSend(0, "eve", CHUNK, 11_000);
        checker.onSend(0, "eve", new ReplyMessage.DirectReply(1, null), 11_001);
        checker.onSend(0, "ada", CHUNK, 11_001);
        assertThat(violations).isEmpty();

        checker.onSend(0, "eve", CHUNK, 11_001);
        assertThat(violations).singleElement().asString().contains("after that identity was revoked");
    }

    @Test
    void aReplicaThatIsCutOffMayServeNobody() {
        checker.onCutOff(0, 1000);
        checker.onSend(1, "ada", CHUNK, 11_001);
        checker.onSend(0, "ada", CHUNK, 11_001);
        checker.onReconnected(0);
        checker.onSend(0, "ada", CHUNK, 11_002);

        assertThat(violations).singleElement().asString().contains("after it could last hear a quorum");
    }
}
