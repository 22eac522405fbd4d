package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.UnavailableException;
import io.quorate.host.CountedEvent;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.HeapAnnouncement;
import io.quorate.testkit.simulation.clients.CallOutcome;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.world.NetworkRule;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** How the replicas agree on a heap. */
class HeapScenariosTest extends ScenarioTestBase {
    private final SimulationSetup setup = new SimulationSetup().sessionTimeoutMillis(3_600_000);

    /** Only some starts of a simulated replica take a new heap, so it is started until one does. No time passes. */
    private void startWith(int id, int mebibytes) {
        setup.heapMebibytes = List.of(mebibytes);
        replica(id).start();
        while (replica(id).heapMebibytes() != mebibytes) {
            replica(id).kill();
            replica(id).start();
        }
    }

    private SimulatedClient startWithHeaps(int... mebibytes) {
        format(setup);
        for (int id = 0; id < mebibytes.length; id++) {
            startWith(id, mebibytes[id]);
        }
        cluster.run(2000);
        return cluster.newClient();
    }

    private long agreedMebibytes(int id) {
        return replica(id).status().condition().agreedHeapBytes() >> 20;
    }

    private void awaitAgreed(int id, long mebibytes) {
        cluster.await(mebibytes + " MiB are agreed", () -> agreedMebibytes(id) == mebibytes);
    }

    private static boolean isAnnouncement(Message message) {
        return message instanceof PeerMessage.Forward forward && forward.bundle() instanceof HeapAnnouncement;
    }

    @Test
    void theFirstRequestBringsTheSecondSmallestHeapAndTheSmallestReplicaWarns() {
        SimulatedClient client = startWithHeaps(1024, 256, 4096, 512);
        assertThat(replica(0).status().decided()).isZero();

        commands(client, 1);

        awaitAgreed(1, 512);
        assertThat(replica(1).status().decided()).isEqualTo(2);
        assertThat(replica(1).status().condition().warnings())
                .singleElement()
                .asString()
                .contains("256 MiB is below the agreed 512 MiB");
        assertThat(replica(3).status().condition().warnings()).isEmpty();
        cluster.finish();
    }

    @Test
    void aMemberThatIsDownHoldsNothingUp() {
        commands(startWithHeaps(1024, 256, 4096), 1);

        awaitAgreed(0, 1024);
        assertThat(cluster.times(CountedEvent.NEW_REGENCY)).isZero();
    }

    @Test
    void whereNobodyLiesTheSmallestHeapCounts() {
        setup.members(FaultModel.CRASH, 0, 1, 2);
        commands(startWithHeaps(1024, 256, 4096), 1);

        awaitAgreed(0, 256);
        assertThat(replica(0).status().condition().budgetBytes()).isEqualTo(64 << 20);
    }

    @Test
    void aLoneReplicaFollowsItsHeapThroughARestart() {
        setup.members(FaultModel.CRASH, 0);
        commands(startWithHeaps(1024), 1);
        awaitAgreed(0, 1024);

        replica(0).kill();
        startWith(0, 256);

        awaitAgreed(0, 256);
        cluster.finish();
    }

    @Test
    void aLeaderThatCensorsAnnouncementsIsReplaced() {
        commands(startWithHeaps(1024, 1024, 1024, 1024), 1);
        cluster.run(11_000);
        replica(0).lie(tools -> new Liar() {
            @Override
            public boolean admit(SentMessage incoming) {
                return !isAnnouncement(incoming.message());
            }
        });

        for (int id : List.of(2, 3)) {
            replica(id).kill();
            startWith(id, 256);
            cluster.run(1000);
        }
        long startMillis = cluster.nowMillis();

        awaitAgreed(1, 256);
        assertThat(cluster.nowMillis() - startMillis).isLessThan(5000);
        assertThat(regency(1)).isPositive();
    }

    @Test
    void aFirstBatchWithoutAnnouncementsGetsNoVote() {
        firstProposalIsRefusedWith(bundles -> bundles.stream()
                .filter(one -> !(one instanceof HeapAnnouncement))
                .toList());
    }

    @Test
    void aFirstBatchWithForgedAnnouncementsGetsNoVote() {
        firstProposalIsRefusedWith(bundles -> bundles.stream()
                .map(one -> one instanceof HeapAnnouncement real
                        ? HeapAnnouncement.of(
                                replica(0).keys().genesis().id(),
                                replica(0).keys().voteKey(),
                                real.replica(),
                                0,
                                1L << 40)
                        : one)
                .toList());
    }

    private void firstProposalIsRefusedWith(UnaryOperator<List<Bundle>> change) {
        SimulatedClient client = startWithHeaps(256, 256, 256, 256);
        rewriteAt(0, message -> {
            if (!(message instanceof PeerMessage.Propose honest)) {
                return message;
            }
            BatchHeader old = honest.header();
            List<Bundle> bundles = change.apply(honest.inline());
            BatchHeader header = new BatchHeader(
                    old.clusterId(),
                    old.instance(),
                    old.previous(),
                    old.proposer(),
                    old.timestampMillis(),
                    bundles.stream().map(Bundle::digest).toList(),
                    null);
            return new PeerMessage.Propose(honest.view(), honest.regency(), header, bundles);
        });
        List<PeerMessage.Propose> later = watch(PeerMessage.Propose.class, sent -> sent.from() == 1);

        commands(client, 1);

        assertThat(later).as("the next leader's proposals").isNotEmpty();
        assertThat(later.get(0).header().instance()).isEqualTo(1);
        awaitAgreed(1, 256);
    }

    @Test
    void aLiarThatKeepsAnnouncingGetsOneBatchInTenSecondsAndMovesNothing() {
        SimulatedClient client = startWithHeaps(512, 512, 512, 512);
        commands(client, 1);
        long[] last = {1};
        List<PeerMessage.Propose> proposals = watch(PeerMessage.Propose.class, sent -> sent.to() == 1);
        replica(3).lie(tools -> new Liar() {
            @Override
            public List<Message> rewrite(SentMessage outgoing) {
                return isAnnouncement(outgoing.message()) ? List.of() : List.of(outgoing.message());
            }

            @Override
            public void onTick() {
                proposals.stream()
                        .filter(proposal -> proposal.inline().stream().anyMatch(HeapAnnouncement.class::isInstance))
                        .forEach(proposal -> last[0] = proposal.header().instance());
                long heapBytes = tools.chance(0.5) ? 1 : Long.MAX_VALUE;
                // The leader is not told, in the hope that the others will blame it.
                Message lie = new PeerMessage.Forward(HeapAnnouncement.of(
                        tools.keys().genesis().id(), tools.keys().voteKey(), 3, last[0], heapBytes));
                List.of(1, 2).forEach(peer -> tools.send(peer, lie));
            }
        });

        for (int second = 0; second < 45; second++) {
            commands(client, 1);
            cluster.run(1000);
        }

        assertThat(proposals)
                .filteredOn(proposal -> proposal.inline().stream().anyMatch(HeapAnnouncement.class::isInstance))
                .extracting(proposal -> proposal.header().instance())
                .satisfies(instances -> assertThat(Set.copyOf(instances)).hasSizeBetween(2, 4));
        assertThat(agreedMebibytes(0)).isEqualTo(512);
        assertThat(cluster.times(CountedEvent.NEW_REGENCY)).isZero();
    }

    @Test
    void aRequestThatTheHeapFallsBelowIsNotOrderedAndItsClientGoesOn() {
        setup.maxRequestBytes = 8 << 20;
        SimulatedClient client = startWithHeaps(1024, 1024, 1024, 1024);
        CallSpec large = CallSpec.COMMAND.sized(5 << 20, 16);
        assertThat(client.call(large).succeeded()).isTrue();
        cluster.run(11_000);
        List<ReplyMessage.Notice> notices = watch(ReplyMessage.Notice.class, sent -> sent.from() == 0);
        NetworkRule delayed = cluster.network().hold(sent -> sent.message() instanceof ClientMessage.Submit);
        CallOutcome underWay = client.submit(large, 15_000);
        for (int id : List.of(2, 3)) {
            replica(id).kill();
            startWith(id, 256);
            cluster.run(1000);
        }
        awaitAgreed(0, 256);

        delayed.lift();
        cluster.await("the call ends", underWay::isDone);

        assertThat(underWay.failure()).isInstanceOf(UnavailableException.class);
        assertThat(notices).last().extracting(ReplyMessage.Notice::heapBytes).isEqualTo(256L << 20);
        commands(client, 1);
        assertThat(regency(1)).isZero();
    }

    @Test
    void theHeapFollowsAChangeOfMembers() {
        commands(startWithHeaps(256, 256, 1024, 1024), 1);
        awaitAgreed(3, 256);

        setup.heapMebibytes = List.of(2048);
        cluster.operator().enlist(1, 0);
        cluster.awaitMembers();
        replica(1).kill();
        startWith(1, 2048);

        awaitAgreed(3, 1024);
        cluster.finish();
    }
}
