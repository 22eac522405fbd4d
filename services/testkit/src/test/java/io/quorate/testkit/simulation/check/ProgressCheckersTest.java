package io.quorate.testkit.simulation.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.crypto.Digest;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.check.ThroughputChecker.Rate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProgressCheckersTest {
    private static final Digest X = new Digest(1, 0, 0, 0);
    private static final Digest Y = new Digest(2, 0, 0, 0);
    private static final Rate UNATTACKED = new Rate(200, 0, 2000);

    private final CensorshipChecker censorship = new CensorshipChecker();

    private static BatchHeader header(long timestampMillis, Digest... bundles) {
        return new BatchHeader(X, 5, X, 0, timestampMillis, List.of(bundles), null);
    }

    private void decide(Digest bundle) {
        Batch batch = new Batch(header(0, bundle), List.of());
        VoteSubject accept = new VoteSubject(VoteSubject.Kind.ACCEPT, 0, 0, 5, batch.digest());
        censorship.onAppend(new LogRecord.Decided(new Decision(batch, new QuorumCertificate(accept, List.of()))));
    }

    @Test
    void aClientThatFallsBelowTheFloor() {
        assertThat(ThroughputChecker.shortfall("ada", UNATTACKED, new Rate(280, 0, 4000), 1))
                .isEmpty();
        assertThat(ThroughputChecker.shortfall("ada", UNATTACKED, new Rate(279, 0, 4000), 1))
                .get()
                .asString()
                .contains("ada fell from 100.0 to 69.8");
    }

    @Test
    void aClientThatGetsLessThanItsShareBesideRealWork() {
        assertThat(ThroughputChecker.shortfall("ada", UNATTACKED, new Rate(140, 0, 4000), 0.5))
                .isEmpty();
        assertThat(ThroughputChecker.shortfall("ada", UNATTACKED, new Rate(139, 0, 4000), 0.5))
                .get()
                .asString()
                .contains("below 35%");
    }

    @Test
    void aClientThatKeepsItsRateAndLosesAResult() {
        assertThat(ThroughputChecker.shortfall("ada", UNATTACKED, new Rate(400, 1, 4000), 1))
                .contains("ada lost 1 calls or results");
    }

    @Test
    void aClientThatHadNoRateToKeep() {
        assertThat(ThroughputChecker.shortfall("ada", new Rate(0, 0, 2000), new Rate(0, 0, 4000), 1))
                .contains("ada finished no call before the attack");
    }

    @Test
    void aBundleThatWaitsWhileOthersAreDecided() {
        censorship.onSent("ada", X, 1000);
        censorship.onSent("bob", Y, 2000);
        censorship.onSent("ada", X, 3000);
        decide(Y);

        assertThat(censorship.overdue(6000, 5000)).isEmpty();
        assertThat(censorship.overdue(6001, 5000)).contains("A bundle of ada is not ordered within 5000 ms");

        decide(X);

        assertThat(censorship.overdue(60_000, 5000)).isEmpty();
    }

    @Test
    void aLaterBundleThatWaitsOnceTheFirstIsDecided() {
        censorship.onSent("ada", X, 1000);
        decide(X);
        censorship.onSent("bob", Y, 2000);

        assertThat(censorship.overdue(7001, 5000)).get().asString().contains("bob");
    }

    @Test
    void aDateThatStaysWhereTheClocksOnceWere() {
        assertThat(HealthChecks.date(header(1_150_000), 1_000_000)).isEmpty();
        assertThat(HealthChecks.date(header(4_600_000), 1_000_000))
                .get()
                .asString()
                .contains("3600000 ms from");
        assertThat(HealthChecks.date(header(1_000_000), 4_600_000)).isPresent();
    }

    @Test
    void fewEntriesThatHoldTooManyBytes() {
        byte[] shared = new byte[600];
        Message read = new ClientMessage.Read(1, 0, 0, List.of(new byte[500]));

        assertThat(QueueChecker.overflow("replica-0", List.of(shared, List.of(shared)), 1000))
                .isEmpty();
        assertThat(QueueChecker.overflow("replica-0", List.of(shared, Map.of(1, read)), 1000))
                .get()
                .asString()
                .contains("more than 1000 bytes");
    }
}
