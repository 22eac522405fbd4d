package io.quorate.transport;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.crypto.Digest;
import io.quorate.flow.Flow;
import io.quorate.flow.FlowLimits;
import io.quorate.membership.Member;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinkTest {
    private static Link link(boolean dialsFirst) {
        Member peer = new Member(1, "peer.invalid", 1, Digest.ZERO, new byte[32]);
        return new Link(peer, new Flow(FlowLimits.ofClient(0)).newPeer(), dialsFirst, new Rig.Ear());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void ofTwoConnectionsThatCrossOnlyTheEndThatDialsFirstRefusesTheLater(boolean dialled) throws Refusal {
        Link first = link(true);
        assertThatThrownBy(() -> {
                    first.claim(dialled);
                    first.claim(!dialled);
                })
                .hasMessageContaining("at once");
        Link deferring = link(false);
        deferring.claim(dialled);
        assertThatCode(() -> deferring.claim(!dialled)).doesNotThrowAnyException();
    }
}
