package io.quorate.ordering;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.chain.Bundle;
import io.quorate.chain.Fixture;
import io.quorate.chain.Rejoin;
import io.quorate.crypto.Digest;
import io.quorate.host.Host;
import io.quorate.ledger.BatchRules;
import io.quorate.ledger.Ledger;
import io.quorate.message.PeerMessage;
import io.quorate.ordering.consensus.VoteJournal;
import io.quorate.storage.Log;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A replica that trusts view 1 and has lost its votes, fed by someone who holds the keys of view 0. */
class RejoiningTest {
    private final Fixture cluster = Fixture.ofFour();
    private final Ledger ledger = new Ledger(cluster.view, 0);
    private final Host host = cluster.host(3);
    private final VoteJournal journal =
            new VoteJournal(new HostLogWriter(host), host.storage().log().recovered());
    private Rejoining rejoining;

    @BeforeEach
    void start() {
        host.storage().log().listen(new Log.Listener() {
            @Override
            public void onSynced(long ticket) {
                journal.onSynced(ticket);
            }

            @Override
            public void onFailure(IOException cause) {}
        });
        host.known().advance(cluster.view.renewed(1, 0));
        rejoining = new Rejoining(host, cluster.genesis.id(), journal, new Peers(host), ledger);
    }

    @Test
    void aLogThatLeadsPastTheTrustedViewStopsTheReplica() {
        cluster.decide(ledger);
        endView(Rejoin.of(cluster.genesis.id(), Fixture.key(2), 2, 0, Digest.ZERO));

        assertThatThrownBy(() -> rejoining.onView(ledger)).hasMessageContaining("forged with old keys");
    }

    @Test
    void onlyADecisionOfTheTrustedViewClearsTheLoss() {
        rejoining.ask(ledger, 0);
        endView(cluster.sent(PeerMessage.Forward.class).get(0).bundle());
        rejoining.onView(ledger);

        assertThat(ledger.view()).isEqualTo(host.known().get());
        assertThat(rejoining.mayVote()).isFalse();
    }

    private void endView(Bundle rejoin) {
        BatchRules rules = new BatchRules(ledger);
        assertThat(rules.add(rejoin)).isTrue();
        cluster.decide(ledger, rules.build(cluster.genesis.id(), 0, cluster.now));
    }
}
