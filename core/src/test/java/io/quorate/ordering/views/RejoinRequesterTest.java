package io.quorate.ordering.views;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.crypto.Digest;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.BatchRules;
import io.quorate.ledger.Ledger;
import io.quorate.message.PeerMessage;
import io.quorate.ordering.HostLogWriter;
import io.quorate.ordering.consensus.VoteJournal;
import io.quorate.ordering.peers.PeerProgress;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.RejoinBundle;
import io.quorate.protocol.vote.ClusterFixture;
import io.quorate.storage.ConsensusLog;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A replica that trusts view 1 and has lost its votes, fed by someone who holds the keys of view 0. */
class RejoinRequesterTest {
    private final ClusterFixture cluster = ClusterFixture.ofFour();
    private final Ledger ledger = new Ledger(cluster.view, 0);
    private final ReplicaHost host = cluster.host(3);
    private final VoteJournal journal =
            new VoteJournal(new HostLogWriter(host), host.storage().log().recovered());
    private RejoinRequester rejoin;

    @BeforeEach
    void start() {
        host.storage().log().listen(new ConsensusLog.Listener() {
            @Override
            public void onSynced(long ticket) {
                journal.onSynced(ticket);
            }

            @Override
            public void onFailure(IOException cause) {}
        });
        host.known().advance(cluster.view.renewed(1, 0));
        rejoin = new RejoinRequester(host, cluster.genesis.id(), journal, new PeerProgress(host), ledger);
    }

    @Test
    void aLogThatLeadsPastTheTrustedViewStopsTheReplica() {
        cluster.decide(ledger);
        endView(RejoinBundle.of(cluster.genesis.id(), ClusterFixture.key(2), 2, 0, Digest.ZERO));

        assertThatThrownBy(() -> rejoin.onView(ledger)).hasMessageContaining("forged with old keys");
    }

    @Test
    void onlyADecisionOfTheTrustedViewClearsTheLoss() {
        rejoin.ask(ledger, 0);
        endView(cluster.sent(PeerMessage.Forward.class).get(0).bundle());
        rejoin.onView(ledger);

        assertThat(ledger.view()).isEqualTo(host.known().get());
        assertThat(rejoin.mayVote()).isFalse();
    }

    private void endView(Bundle rejoin) {
        BatchRules rules = new BatchRules(ledger);
        assertThat(rules.add(rejoin)).isTrue();
        cluster.decide(ledger, rules.build(cluster.genesis.id(), 0, cluster.now));
    }
}
