package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.crypto.Digest;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaKeys;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.clients.AdministratorOrderCall;
import io.quorate.testkit.simulation.clients.CallOutcome;
import io.quorate.testkit.simulation.clients.LyingClient;
import io.quorate.testkit.simulation.clients.RepeatingCaller;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.lies.ClientLie;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.lies.strategies.CombinedLiar;
import io.quorate.testkit.simulation.lies.strategies.FalseProposer;
import io.quorate.testkit.simulation.lies.strategies.ProposalDelayer;
import io.quorate.testkit.simulation.random.TwinReplicaLiar;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.world.NetworkRule;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each scenario ends with the liars still lying, and with every checker applied. */
class LiesScenariosTest extends ScenarioTestBase {
    @Test
    void theFollowerThatWasShownAnotherBatchFetchesTheDecidedOne() {
        start(new SimulationSetup());
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        List<PeerMessage.Propose> shown = watch(PeerMessage.Propose.class, sent -> sent.to() == 3);
        replica(0).lie(tools -> new FalseProposer(tools, Lie.EQUIVOCATION, 1, () -> List.of(3)));

        commands(client, 1);
        cluster.await("replica 3 has executed it too", () -> cluster.commandsIn(3) == 2);

        BatchHeader other = shown.get(shown.size() - 1).header();
        Decision decided = cluster.context.decisions.after(other.instance() - 1).get(0);
        assertThat(decided.batch().digest()).isNotEqualTo(other.digest());
        assertThat(replica(3).times(CountedEvent.FETCHED_BATCH) + replica(3).times(CountedEvent.CAUGHT_UP))
                .isPositive();
        cluster.finish();
        assertThat(cluster.correct())
                .allSatisfy(replica -> assertThat(replica.status().evidence())
                        .extracting(Equivocation::culprit)
                        .containsExactly(0));
    }

    @ParameterizedTest
    @EnumSource(names = {"REPEATED_REQUEST", "FORGED_REQUEST", "BROKEN_BATCH"})
    void aLeaderThatProposesWhatItMayNotIsRefusedAndReplaced(Lie lie) {
        start(new SimulationSetup());
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        replica(0).lie(tools -> CombinedLiar.of(lie, tools, 1));

        commands(client, 3);

        assertThat(cluster.times(lie)).isPositive();
        assertThat(regency(1)).isEqualTo(1);
        cluster.finish();
    }

    @Test
    void withoutSignaturesTwoLiarsTogetherStillForgeNoRequest() {
        SimulationSetup unsigned = new SimulationSetup();
        unsigned.signed = false;
        start(unsigned);
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        replica(0)
                .lie(tools -> new CombinedLiar(List.of(
                        new Liar() {
                            @Override
                            public List<Message> rewrite(SentMessage outgoing) {
                                if (!(outgoing.message() instanceof PeerMessage.Propose real)
                                        || real.inline().isEmpty()
                                        || !(real.inline().get(0) instanceof RequestBundle sent)) {
                                    return List.of(outgoing.message());
                                }
                                List<ClientRequest> other =
                                        List.of(new ClientRequest(RequestKind.COMMAND, tools.unsentCommand()));
                                RequestBundle changed = RequestBundle.of(
                                        Digest.ZERO,
                                        null,
                                        sent.session(),
                                        sent.number(),
                                        sent.acknowledged(),
                                        false,
                                        other);
                                return List.of(new PeerMessage.Propose(0, 0, real.header(), List.of(changed)));
                            }
                        },
                        new FalseProposer(tools, Lie.EQUIVOCATION, 1, tools::peers))));
        commands(client, 5);

        assertThat(cluster.times(Lie.EQUIVOCATION)).isPositive();
        cluster.finish();
    }

    enum Flaw {
        OLD_REGENCY,
        OTHER_VIEW,
        OTHER_CLUSTER,
        OTHER_INSTANCE,
        OTHER_VALUE,
        OTHER_KIND,
        REPEATED_VOTER,
        NO_MEMBER
    }

    @ParameterizedTest
    @EnumSource
    void aCertificateWithOneVoteOnAnythingElseIsRejected(Flaw flaw) {
        start(new SimulationSetup());
        depose(0);
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        cluster.run(500);
        List<PeerMessage.Ballot> accepts = watch(PeerMessage.Ballot.class, sent -> sent.is(VoteSubject.Kind.ACCEPT));
        cluster.network().drop(sent -> sent.is(VoteSubject.Kind.ACCEPT));
        client.submit(CallSpec.COMMAND);
        cluster.run(100);
        VoteSubject real = accepts.get(0).subject();

        prove(real, flawed(flaw, real));
        assertThat(replica(3).times(CountedEvent.REJECTED_MESSAGE)).isEqualTo(1);
        assertThat(cluster.commandsIn(3)).isEqualTo(1);

        prove(real, vote(2, real));
        assertThat(cluster.commandsIn(3)).isEqualTo(2);
        cluster.finish();
    }

    @Test
    void aSyncOfTheReportsOfAnOldRegencyIsRejected() {
        start(new SimulationSetup());
        List<PeerMessage.Sync> syncs = watch(PeerMessage.Sync.class, sent -> true);
        List<PeerMessage.Ballot> writes =
                watch(PeerMessage.Ballot.class, sent -> sent.from() != 2 && sent.is(VoteSubject.Kind.WRITE));
        depose(0);
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        List<PeerMessage.StopData> old = syncs.get(0).reports();
        rewriteAt(
                2,
                message -> message instanceof PeerMessage.Sync sync
                        ? new PeerMessage.Sync(0, sync.regency(), old)
                        : message);

        depose(1);
        commands(client, 1);

        assertThat(regency(3)).isEqualTo(3);
        assertThat(replica(3).times(CountedEvent.REJECTED_MESSAGE)).isPositive();
        assertThat(writes).noneMatch(write -> write.subject().regency() == 2);
        cluster.finish();
    }

    @Test
    void oneBadSignatureAmongEnoughVotesHoldsNothingUp() {
        start(new SimulationSetup());
        rewriteAt(
                1,
                message -> message instanceof PeerMessage.Ballot ballot
                        ? new PeerMessage.Ballot(ballot.subject(), new byte[32])
                        : message);

        commands(cluster.newClient(), 10);

        assertThat(cluster.times(CountedEvent.REJECTED_MESSAGE)).isPositive();
        assertThat(cluster.times(CountedEvent.NEW_REGENCY)).isZero();
        cluster.finish();
    }

    @Test
    void aLiarAndAReplicaThatLagsCannotSettleARead() {
        start(new SimulationSetup());
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        cluster.run(100);
        cluster.isolate(3);
        replica(2).lie(tools -> CombinedLiar.of(Lie.STALE_READ, tools, 1));
        commands(client, 1);
        NetworkRule fresh = cluster.network().hold(sent -> sent.from() < 2 && sent.is(ReplyMessage.Answers.class));

        CallOutcome read = client.submit(CallSpec.READ);
        cluster.run(200);

        assertThat(cluster.times(Lie.STALE_READ)).isEqualTo(1);
        assertThat(read.isDone()).isFalse();
        fresh.lift();
        cluster.finish();
        succeeds(read);
    }

    @Test
    void forgedRepliesAreNeverBelieved() {
        start(new SimulationSetup());
        replica(2).lie(tools -> CombinedLiar.of(Lie.FORGED_REPLY, tools, 1));
        SimulatedClient client = cluster.newClient();

        for (CallSpec spec : List.of(
                CallSpec.COMMAND, CallSpec.READ, CallSpec.COMMAND.sized(0, 5000), CallSpec.READ.sized(0, 5000))) {
            for (int i = 0; i < 5; i++) {
                succeeds(client.call(spec));
            }
        }

        assertThat(cluster.times(Lie.FORGED_REPLY)).isGreaterThan(20);
        cluster.finish();
    }

    @Test
    void aRecoveringReplicaTakesNobodysWordForTheLeaderAndRegency() {
        start(new SimulationSetup());
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        replica(3).kill();
        depose(0);
        commands(client, 5);
        long regency = regency(1);
        replica(2)
                .lie(tools -> new CombinedLiar(List.of(
                        CombinedLiar.of(Lie.FALSE_POSITION, tools, 1), CombinedLiar.of(Lie.MIXED_EVIDENCE, tools, 1))));
        NetworkRule truth = cluster.network().drop(sent -> sent.to() == 3 && sent.from() != 2);

        replica(3).start();
        cluster.run(10_000);

        assertThat(replica(3).times(CountedEvent.REJECTED_MESSAGE)).isPositive();
        assertThat(regency(3)).isLessThanOrEqualTo(regency(1));
        truth.lift();
        cluster.finish();
        assertThat(regency(3)).isGreaterThanOrEqualTo(regency).isEqualTo(regency(1));
    }

    @Test
    void requestsThatFailLeaveTheRestOfTheirBundleAnswered() {
        start(new SimulationSetup());
        SimulatedClient client = cluster.newClient();
        List<CallOutcome> good = new ArrayList<>();
        List<CallOutcome> bad = new ArrayList<>();

        for (CallSpec.Ending ending : List.of(CallSpec.Ending.FAILS, CallSpec.Ending.THROWS, CallSpec.Ending.DENIES)) {
            bad.add(client.submit(new CallSpec(RequestKind.COMMAND, ending, 0, 0, 0)));
            good.add(client.submit(CallSpec.COMMAND));
        }
        cluster.finish();

        assertThat(good).allMatch(CallOutcome::succeeded);
        assertThat(bad).allMatch(outcome -> outcome.failure() != null);
    }

    @ParameterizedTest
    @EnumSource
    void aFaultyClientFailsNobodyElsesCallAndDeposesNoLeader(ClientLie clientLie) {
        start(new SimulationSetup());
        RepeatingCaller load = cluster.newClient().keepCalling(CallSpec.COMMAND, 100);

        for (int rogues = 0; rogues < 2; rogues++) {
            LyingClient rogue = cluster.newLyingClient();
            for (int acts = 0; acts < 8; acts++) {
                cluster.run(500);
                rogue.act(clientLie);
            }
        }
        load.awaitMore(50);
        load.stop();

        assertThat(cluster.context.clientLies).containsKey(clientLie);
        assertThat(load.failures()).isZero();
        assertThat(cluster.times(CountedEvent.NEW_REGENCY)).isZero();
        cluster.finish();
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.05, 0.5, 0.9})
    void aLeaderThatStaysInsideTheTimeoutIsReplaced(double shareOfTimeout) {
        start(new SimulationSetup());
        RepeatingCaller load = cluster.newClient().keepCalling(CallSpec.COMMAND, 0);
        load.awaitMore(100);
        replica(0).lie(tools -> new ProposalDelayer(tools, shareOfTimeout));
        long sinceMillis = cluster.nowMillis();

        cluster.await("it is replaced", () -> regency(1) == 1);
        assertThat(cluster.nowMillis() - sinceMillis).as("simulated time").isLessThan(10_000);
        load.awaitMore(1000);
        load.stop();

        assertThat(cluster.times(CountedEvent.SLOW_LEADER)).isPositive();
        assertThat(regency(1)).isEqualTo(1);
        cluster.finish();
    }

    @Test
    void aRevokedClientGetsNothingMoreExecuted() {
        start(new SimulationSetup());
        LyingClient rogue = cluster.newLyingClient();
        Runnable persist = () -> {
            for (int acts = 0; acts < 10; acts++) {
                rogue.act(ClientLie.SPLIT_BUNDLE);
                cluster.run(300);
            }
        };
        persist.run();
        AdministratorOrderCall.revoke(cluster.context, LyingClient.IDENTITY);
        cluster.await("the order is acknowledged", () -> !cluster.context.revoked.isEmpty());
        int executed = cluster.commandsIn(0);

        persist.run();

        assertThat(cluster.commandsIn(0)).isPositive().isEqualTo(executed);
        cluster.finish();
    }

    @Test
    void aLeaderThatCensorsOneClientIsReplaced() {
        start(new SimulationSetup());
        SimulatedClient victim = cluster.newClient();
        commands(victim, 1);
        replica(0).lie(tools -> CombinedLiar.of(Lie.CENSORSHIP, tools, 1));
        CallOutcome censored = victim.submit(CallSpec.COMMAND);
        cluster.run(100);
        RepeatingCaller others = cluster.newClient().keepCalling(CallSpec.COMMAND, 50);

        others.awaitMore(5);
        assertThat(censored.isDone()).isFalse();
        cluster.await("the censored call finishes", censored::isDone);
        others.stop();

        succeeds(censored);
        assertThat(regency(1)).isEqualTo(1);
        cluster.finish();
    }

    @ParameterizedTest
    @ValueSource(longs = {-86_400_000, 86_400_000})
    void aLeaderWhoseClockIsFarOffIsReplaced(long errorMillis) {
        start(new SimulationSetup());
        replica(0).setClockError(errorMillis);

        commands(cluster.newClient(), 1);

        assertThat(regency(1)).isEqualTo(1);
        cluster.finish();
    }

    @Test
    void twinsThatBothLeadLeaveOneHistory() {
        format(new SimulationSetup());
        replica(0).lie(tools -> new TwinReplicaLiar(cluster.context, tools));
        cluster.replicas().forEach(SimulatedReplica::start);
        List<PeerMessage.Propose> proposals = watch(PeerMessage.Propose.class, sent -> sent.from() == 0);
        List<RepeatingCaller> loads = List.of(
                cluster.newClient().keepCalling(CallSpec.COMMAND, 20),
                cluster.newClient().keepCalling(CallSpec.COMMAND, 20));

        loads.forEach(load -> load.awaitMore(100));
        loads.forEach(RepeatingCaller::stop);

        assertThat(proposals.stream()
                        .map(proposal -> proposal.header().digest())
                        .distinct()
                        .count())
                .as("more batches than instances")
                .isGreaterThan(proposals.stream()
                        .map(proposal -> proposal.header().instance())
                        .distinct()
                        .count());
        cluster.finish();
    }

    /** Sends replica 3 a certificate of two true votes and this one. */
    private void prove(VoteSubject subject, Vote third) {
        QuorumCertificate proof = new QuorumCertificate(subject, List.of(vote(0, subject), vote(1, subject), third));
        cluster.network().send(2, 3, new PeerMessage.History(proof));
        cluster.run(50);
    }

    private Vote flawed(Flaw flaw, VoteSubject real) {
        VoteSubject.Kind kind = real.kind();
        return switch (flaw) {
            case OLD_REGENCY ->
                vote(2, new VoteSubject(kind, real.view(), real.regency() - 1, real.instance(), real.digest()));
            case OTHER_VIEW ->
                vote(2, new VoteSubject(kind, real.view() + 1, real.regency(), real.instance(), real.digest()));
            case OTHER_CLUSTER -> vote(2, real, Digest.ZERO);
            case OTHER_INSTANCE ->
                vote(2, new VoteSubject(kind, real.view(), real.regency(), real.instance() - 1, real.digest()));
            case OTHER_VALUE ->
                vote(2, new VoteSubject(kind, real.view(), real.regency(), real.instance(), Digest.ZERO));
            case OTHER_KIND -> vote(2, real.as(VoteSubject.Kind.WRITE));
            case REPEATED_VOTER -> vote(1, real);
            case NO_MEMBER -> new Vote(4, vote(2, real).signature());
        };
    }

    private Vote vote(int voter, VoteSubject subject) {
        return vote(voter, subject, cluster.context.keys.genesis().id());
    }

    private Vote vote(int voter, VoteSubject subject, Digest clusterId) {
        ReplicaKeys keys = cluster.replica(voter).keys();
        return new VoteSignatures(clusterId, keys.scheme()).sign(keys.genesis().view(), subject, voter, keys.voteKey());
    }
}
