package io.quorate.catchup;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.ledger.Ledger;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.vote.ClusterFixture;
import io.quorate.protocol.vote.Decision;
import java.util.List;
import org.junit.jupiter.api.Test;

class DecisionFetcherTest {
    private final ClusterFixture cluster = ClusterFixture.ofFour();
    private final Ledger ledger = new Ledger(cluster.view, 0);
    private final DecisionFetcher fetcher =
            new DecisionFetcher(cluster.host(3), cluster.signatures, TransferMessage.Reader.ORDERING);

    @Test
    void aPeerThatDolesOutDecisionsIsPassedOverAndCannotPutOffATransfer() {
        assertThat(fetch()).isTrue();
        answer(0, List.of(cluster.decide(ledger)));
        assertThat(fetch()).isTrue();
        answer(1, List.of());

        assertThat(fetch()).isFalse();
        assertThat(cluster.sent).extracting(ClusterFixture.Sent::to).containsExactly(0, 1);
    }

    private boolean fetch() {
        return fetcher.fetch(1, 1000, List.of(0, 1), List.of(1));
    }

    private void answer(int peer, List<Decision> decisions) {
        List<TransferMessage.FetchDecisions> asked = cluster.sent(TransferMessage.FetchDecisions.class);
        fetcher.onDecisions(
                peer,
                new TransferMessage.Decisions(
                        TransferMessage.Reader.ORDERING,
                        asked.get(asked.size() - 1).from(),
                        decisions));
    }
}
