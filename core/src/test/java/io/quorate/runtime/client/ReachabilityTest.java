package io.quorate.runtime.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.DeniedException;
import io.quorate.FaultModel;
import io.quorate.QuorateException;
import io.quorate.UnavailableException;
import io.quorate.crypto.Digest;
import io.quorate.identity.CertificateExpiry;
import io.quorate.membership.Genesis;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.transport.ConnectFailure;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReachabilityTest {
    private static final View VIEW = View.first(
            FaultModel.BYZANTINE,
            Stream.of(5, 9, 12, 40)
                    .map(id -> new Member(id, "a.invalid", id, Digest.ZERO, new byte[32]))
                    .toList());

    @Test
    void aClientIsCutOffOnlyOnceItHasFailedToConnectToAQuorum() {
        Reachability reachability = new Reachability(
                VIEW,
                new CertificateExpiry("ada", Instant.MAX),
                new HttpViewLookup(List.of(), new Genesis(VIEW, new byte[0], null)));
        reachability.onConnectFailure(9, new ConnectFailure("nothing listens there", false, false));
        reachability.onLink(12, false);
        assertThat(reachability.isCutOff()).isFalse();
        reachability.onConnectFailure(12, new ConnectFailure("nothing listens there", false, false));
        assertThat(reachability.isCutOff()).isTrue();
        reachability.onLink(9, true);
        assertThat(reachability.isCutOff()).isFalse();
    }

    @Test
    void aCallThatMayHaveRunIsNeverCalledDenied() {
        Reachability reachability = new Reachability(
                VIEW,
                new CertificateExpiry("ada", Instant.MAX),
                new HttpViewLookup(List.of(), new Genesis(VIEW, new byte[0], null)));
        reachability.onConnectFailure(9, new ConnectFailure("it belongs to another cluster", true, true));
        assertThat(reachability.explain(new UnavailableException("Late.", false)))
                .isInstanceOf(UnavailableException.class);
        reachability.onConnectFailure(12, new ConnectFailure("it belongs to another cluster", true, true));
        assertThat(reachability.explain(new UnavailableException("Late.", false)))
                .isInstanceOf(DeniedException.class);
        assertThat(reachability.explain(new UnavailableException("Late.", true)))
                .matches(QuorateException::mayHaveRun)
                .hasMessageContaining("another cluster");
        assertThat(reachability.explain(new UnavailableException("Late", true)))
                .hasMessageStartingWith("Late. Replica 9, 12: ");
    }
}
