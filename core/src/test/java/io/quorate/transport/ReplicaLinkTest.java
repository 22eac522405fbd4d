package io.quorate.transport;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.crypto.Digest;
import io.quorate.flowcontrol.FlowControl;
import io.quorate.flowcontrol.FlowLimits;
import io.quorate.membership.Member;
import io.quorate.transport.tls.ConnectionRefusal;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplicaLinkTest {
    private static ReplicaLink link(boolean dialsFirst) {
        Member peer = new Member(1, "peer.invalid", 1, Digest.ZERO, new byte[32]);
        return new ReplicaLink(
                peer, new FlowControl(FlowLimits.ofClient(0)).newPeer(), dialsFirst, new LoopbackTransports.Ear());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void ofTwoConnectionsThatCrossOnlyTheEndThatDialsFirstRefusesTheLater(boolean dialled) throws ConnectionRefusal {
        ReplicaLink first = link(true);
        assertThatThrownBy(() -> {
                    first.claim(dialled);
                    first.claim(!dialled);
                })
                .hasMessageContaining("at once");
        ReplicaLink deferring = link(false);
        deferring.claim(dialled);
        assertThatCode(() -> deferring.claim(!dialled)).doesNotThrowAnyException();
    }
}
