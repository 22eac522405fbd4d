package io.quorate.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.DeniedException;
import io.quorate.FaultModel;
import io.quorate.QuorateException;
import io.quorate.UnavailableException;
import io.quorate.crypto.Digest;
import io.quorate.identity.Expiry;
import io.quorate.membership.Genesis;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.transport.Setback;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReachTest {
    private static final View VIEW = View.first(
            FaultModel.BYZANTINE,
            Stream.of(5, 9, 12, 40)
                    .map(id -> new Member(id, "a.invalid", id, Digest.ZERO, new byte[32]))
                    .toList());

    @Test
    void aClientIsCutOffOnlyOnceItHasFailedToConnectToAQuorum() {
        Reach reach = new Reach(
                VIEW, new Expiry("ada", Instant.MAX), new Lookup(List.of(), new Genesis(VIEW, new byte[0], null)));
        reach.onSetback(9, new Setback("nothing listens there", false, false));
        reach.onLink(12, false);
        assertThat(reach.isCutOff()).isFalse();
        reach.onSetback(12, new Setback("nothing listens there", false, false));
        assertThat(reach.isCutOff()).isTrue();
        reach.onLink(9, true);
        assertThat(reach.isCutOff()).isFalse();
    }

    @Test
    void aCallThatMayHaveRunIsNeverCalledDenied() {
        Reach reach = new Reach(
                VIEW, new Expiry("ada", Instant.MAX), new Lookup(List.of(), new Genesis(VIEW, new byte[0], null)));
        reach.onSetback(9, new Setback("it belongs to another cluster", true, true));
        assertThat(reach.explain(new UnavailableException("Late.", false))).isInstanceOf(UnavailableException.class);
        reach.onSetback(12, new Setback("it belongs to another cluster", true, true));
        assertThat(reach.explain(new UnavailableException("Late.", false))).isInstanceOf(DeniedException.class);
        assertThat(reach.explain(new UnavailableException("Late.", true)))
                .matches(QuorateException::mayHaveRun)
                .hasMessageContaining("another cluster");
        assertThat(reach.explain(new UnavailableException("Late", true)))
                .hasMessageStartingWith("Late. Replica 9, 12: ");
    }
}
