package io.quorate.durability.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.crypto.Digest;
import io.quorate.host.ReplicaHost;
import io.quorate.host.ReplicaKeys;
import io.quorate.host.ReplicaSettings;
import io.quorate.membership.Genesis;
import io.quorate.membership.KnownView;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.membership.ViewAmendment;
import io.quorate.message.TransferMessage.Offer;
import io.quorate.message.TransferMessage.Offers;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckpointSurveyTest {
    private static final Offer FALSE = new Offer(Digest.of(new byte[] {1}), 10, null);

    private final View seven = View.first(
            FaultModel.BYZANTINE,
            IntStream.range(0, 7)
                    .mapToObj(id -> new Member(id, "host", 1 + id, Digest.ZERO, new byte[32]))
                    .toList());
    private final KnownView known = new KnownView(seven);
    private final ReplicaKeys keys = new ReplicaKeys(new Genesis(seven, new byte[0], null), 0, null, null, null);
    private final CheckpointSurvey survey = new CheckpointSurvey(
            new ReplicaHost(keys, known, ReplicaSettings.DEFAULTS, new ManualClock(), null, null, null, null), null);

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aLiarThatIsRemovedDuringTheDownloadNeitherSendsNorVouches(int removed) {
        survey.onOffers(1, new Offers(List.of(), 3, List.of(FALSE)));
        survey.onOffers(2, new Offers(List.of(), 3, List.of(FALSE)));
        PeerCheckpoint source = new PeerCheckpoint(1, FALSE);
        assertThat(survey.vouchersNeeded(source)).isEqualTo(2);

        known.advance(new ViewAmendment.Remove(removed).applyTo(seven).renewed(5, 0));

        assertThat(survey.stillSupports(source, -1)).isFalse();
        assertThat(survey.vouchersNeeded(source)).isEqualTo(1);
    }
}
