package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.chain.BatchHeader;
import io.quorate.chain.Certificate;
import io.quorate.chain.Decision;
import io.quorate.chain.Equivocation;
import io.quorate.chain.Notary;
import io.quorate.chain.Operation;
import io.quorate.chain.Request;
import io.quorate.chain.Requests;
import io.quorate.chain.Subject;
import io.quorate.chain.Vote;
import io.quorate.crypto.Digest;
import io.quorate.host.Event;
import io.quorate.host.Keys;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.testkit.simulation.lies.FalseProposer;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.Liars;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.lies.SlowLeader;
import io.quorate.testkit.simulation.world.Envelope;
import io.quorate.testkit.simulation.world.Rule;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each scenario ends with the liars still lying, and with every checker applied. */
class LiesScenariosTest extends Scenarios {
    @Test
    void theFollowerThatWasShownAnotherBatchFetchesTheDecidedOne() {
        start(new Setup());
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        List<PeerMessage.Propose> shown = watch(PeerMessage.Propose.class, sent -> sent.to() == 3);
        replica(0).lie(means -> new FalseProposer(means, Lie.EQUIVOCATION, 1, () -> List.of(3)));

        commands(client, 1);
        cluster.await("replica 3 has executed it too", () -> cluster.commandsIn(3) == 2);

        BatchHeader other = shown.get(shown.size() - 1).header();
        Decision decided = cluster.stage.decisions.after(other.instance() - 1).get(0);
        assertThat(decided.batch().digest()).isNotEqualTo(other.digest());
        assertThat(replica(3).times(Event.FETCHED_BATCH) + replica(3).times(Event.CAUGHT_UP))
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
        start(new Setup());
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        replica(0).lie(means -> Liars.of(lie, means, 1));

        commands(client, 3);

        assertThat(cluster.times(lie)).isPositive();
        assertThat(regency(1)).isEqualTo(1);
        cluster.finish();
    }

    @Test
    void withoutSignaturesTwoLiarsTogetherStillForgeNoRequest() {
        Setup unsigned = new Setup();
        unsigned.signed = false;
        start(unsigned);
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        replica(0)
                .lie(means -> new Liars(List.of(
                        new Liar() {
                            @Override
                            public List<Message> rewrite(Envelope outgoing) {
                                if (!(outgoing.message() instanceof PeerMessage.Propose real)
                                        || real.inline().isEmpty()
                                        || !(real.inline().get(0) instanceof Requests sent)) {
                                    return List.of(outgoing.message());
                                }
                                List<Request> other = List.of(new Request(Operation.COMMAND, means.unsentCommand()));
                                Requests changed = Requests.of(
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
                        new FalseProposer(means, Lie.EQUIVOCATION, 1, means::peers))));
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
        start(new Setup());
        depose(0);
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        cluster.run(500);
        List<PeerMessage.Ballot> accepts = watch(PeerMessage.Ballot.class, sent -> sent.is(Subject.Kind.ACCEPT));
        cluster.network().drop(sent -> sent.is(Subject.Kind.ACCEPT));
        client.submit(Job.COMMAND);
        cluster.run(100);
        Subject real = accepts.get(0).subject();

        prove(real, flawed(flaw, real));
        assertThat(replica(3).times(Event.REJECTED_MESSAGE)).isEqualTo(1);
        assertThat(cluster.commandsIn(3)).isEqualTo(1);

        prove(real, vote(2, real));
        assertThat(cluster.commandsIn(3)).isEqualTo(2);
        cluster.finish();
    }

    @Test
    void aSyncOfTheReportsOfAnOldRegencyIsRejected() {
        start(new Setup());
        List<PeerMessage.Sync> syncs = watch(PeerMessage.Sync.class, sent -> true);
        List<PeerMessage.Ballot> writes =
                watch(PeerMessage.Ballot.class, sent -> sent.from() != 2 && sent.is(Subject.Kind.WRITE));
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
        assertThat(replica(3).times(Event.REJECTED_MESSAGE)).isPositive();
        assertThat(writes).noneMatch(write -> write.subject().regency() == 2);
        cluster.finish();
    }

    @Test
    void oneBadSignatureAmongEnoughVotesHoldsNothingUp() {
        start(new Setup());
        rewriteAt(
                1,
                message -> message instanceof PeerMessage.Ballot ballot
                        ? new PeerMessage.Ballot(ballot.subject(), new byte[32])
                        : message);

        commands(cluster.newClient(), 10);

        assertThat(cluster.times(Event.REJECTED_MESSAGE)).isPositive();
        assertThat(cluster.times(Event.NEW_REGENCY)).isZero();
        cluster.finish();
    }

    @Test
    void aLiarAndAReplicaThatLagsCannotSettleARead() {
        start(new Setup());
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        cluster.run(100);
        cluster.isolate(3);
        replica(2).lie(means -> Liars.of(Lie.STALE_READ, means, 1));
        commands(client, 1);
        Rule fresh = cluster.network().hold(sent -> sent.from() < 2 && sent.is(ReplyMessage.Answers.class));

        Attempt read = client.submit(Job.READ);
        cluster.run(200);

        assertThat(cluster.times(Lie.STALE_READ)).isEqualTo(1);
        assertThat(read.isDone()).isFalse();
        fresh.lift();
        cluster.finish();
        succeeds(read);
    }

    @Test
    void forgedRepliesAreNeverBelieved() {
        start(new Setup());
        replica(2).lie(means -> Liars.of(Lie.FORGED_REPLY, means, 1));
        SimulatedClient client = cluster.newClient();

        for (Job job : List.of(Job.COMMAND, Job.READ, Job.COMMAND.sized(0, 5000), Job.READ.sized(0, 5000))) {
            for (int i = 0; i < 5; i++) {
                succeeds(client.call(job));
            }
        }

        assertThat(cluster.times(Lie.FORGED_REPLY)).isGreaterThan(20);
        cluster.finish();
    }

    @Test
    void aRecoveringReplicaTakesNobodysWordForTheLeaderAndRegency() {
        start(new Setup());
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        replica(3).kill();
        depose(0);
        commands(client, 5);
        long regency = regency(1);
        replica(2)
                .lie(means -> new Liars(
                        List.of(Liars.of(Lie.FALSE_POSITION, means, 1), Liars.of(Lie.MIXED_EVIDENCE, means, 1))));
        Rule truth = cluster.network().drop(sent -> sent.to() == 3 && sent.from() != 2);

        replica(3).start();
        cluster.run(10_000);

        assertThat(replica(3).times(Event.REJECTED_MESSAGE)).isPositive();
        assertThat(regency(3)).isLessThanOrEqualTo(regency(1));
        truth.lift();
        cluster.finish();
        assertThat(regency(3)).isGreaterThanOrEqualTo(regency).isEqualTo(regency(1));
    }

    @Test
    void requestsThatFailLeaveTheRestOfTheirBundleAnswered() {
        start(new Setup());
        SimulatedClient client = cluster.newClient();
        List<Attempt> good = new ArrayList<>();
        List<Attempt> bad = new ArrayList<>();

        for (Job.Ending ending : List.of(Job.Ending.FAILS, Job.Ending.THROWS, Job.Ending.DENIES)) {
            bad.add(client.submit(new Job(Operation.COMMAND, ending, 0, 0, 0)));
            good.add(client.submit(Job.COMMAND));
        }
        cluster.finish();

        assertThat(good).allMatch(Attempt::succeeded);
        assertThat(bad).allMatch(attempt -> attempt.failure() != null);
    }

    @ParameterizedTest
    @EnumSource
    void aFaultyClientFailsNobodyElsesCallAndDeposesNoLeader(Mischief mischief) {
        start(new Setup());
        Load load = cluster.newClient().keepCalling(Job.COMMAND, 100);

        for (int rogues = 0; rogues < 2; rogues++) {
            RogueClient rogue = cluster.newRogue();
            for (int acts = 0; acts < 8; acts++) {
                cluster.run(500);
                rogue.act(mischief);
            }
        }
        load.awaitMore(50);
        load.stop();

        assertThat(cluster.stage.mischief).containsKey(mischief);
        assertThat(load.failures()).isZero();
        assertThat(cluster.times(Event.NEW_REGENCY)).isZero();
        cluster.finish();
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.05, 0.5, 0.9})
    void aLeaderThatStaysInsideTheTimeoutIsReplaced(double shareOfTimeout) {
        start(new Setup());
        Load load = cluster.newClient().keepCalling(Job.COMMAND, 0);
        load.awaitMore(100);
        replica(0).lie(means -> new SlowLeader(means, shareOfTimeout));
        long sinceMillis = cluster.nowMillis();

        cluster.await("it is replaced", () -> regency(1) == 1);
        assertThat(cluster.nowMillis() - sinceMillis).as("simulated time").isLessThan(10_000);
        load.awaitMore(1000);
        load.stop();

        assertThat(cluster.times(Event.SLOW_LEADER)).isPositive();
        assertThat(regency(1)).isEqualTo(1);
        cluster.finish();
    }

    @Test
    void aRevokedClientGetsNothingMoreExecuted() {
        start(new Setup());
        RogueClient rogue = cluster.newRogue();
        Runnable persist = () -> {
            for (int acts = 0; acts < 10; acts++) {
                rogue.act(Mischief.SPLIT_BUNDLE);
                cluster.run(300);
            }
        };
        persist.run();
        Administrator.revoke(cluster.stage, RogueClient.IDENTITY);
        cluster.await("the order is acknowledged", () -> !cluster.stage.revoked.isEmpty());
        int executed = cluster.commandsIn(0);

        persist.run();

        assertThat(cluster.commandsIn(0)).isPositive().isEqualTo(executed);
        cluster.finish();
    }

    @Test
    void aLeaderThatCensorsOneClientIsReplaced() {
        start(new Setup());
        SimulatedClient victim = cluster.newClient();
        commands(victim, 1);
        replica(0).lie(means -> Liars.of(Lie.CENSORSHIP, means, 1));
        Attempt censored = victim.submit(Job.COMMAND);
        cluster.run(100);
        Load others = cluster.newClient().keepCalling(Job.COMMAND, 50);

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
        start(new Setup());
        replica(0).setClockError(errorMillis);

        commands(cluster.newClient(), 1);

        assertThat(regency(1)).isEqualTo(1);
        cluster.finish();
    }

    @Test
    void twinsThatBothLeadLeaveOneHistory() {
        format(new Setup());
        replica(0).lie(means -> new Twins(cluster.stage, means));
        cluster.replicas().forEach(SimulatedReplica::start);
        List<PeerMessage.Propose> proposals = watch(PeerMessage.Propose.class, sent -> sent.from() == 0);
        List<Load> loads = List.of(
                cluster.newClient().keepCalling(Job.COMMAND, 20),
                cluster.newClient().keepCalling(Job.COMMAND, 20));

        loads.forEach(load -> load.awaitMore(100));
        loads.forEach(Load::stop);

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
    private void prove(Subject subject, Vote third) {
        Certificate proof = new Certificate(subject, List.of(vote(0, subject), vote(1, subject), third));
        cluster.network().send(2, 3, new PeerMessage.History(proof));
        cluster.run(50);
    }

    private Vote flawed(Flaw flaw, Subject real) {
        Subject.Kind kind = real.kind();
        return switch (flaw) {
            case OLD_REGENCY ->
                vote(2, new Subject(kind, real.view(), real.regency() - 1, real.instance(), real.digest()));
            case OTHER_VIEW ->
                vote(2, new Subject(kind, real.view() + 1, real.regency(), real.instance(), real.digest()));
            case OTHER_CLUSTER -> vote(2, real, Digest.ZERO);
            case OTHER_INSTANCE ->
                vote(2, new Subject(kind, real.view(), real.regency(), real.instance() - 1, real.digest()));
            case OTHER_VALUE -> vote(2, new Subject(kind, real.view(), real.regency(), real.instance(), Digest.ZERO));
            case OTHER_KIND -> vote(2, real.as(Subject.Kind.WRITE));
            case REPEATED_VOTER -> vote(1, real);
            case NO_MEMBER -> new Vote(4, vote(2, real).signature());
        };
    }

    private Vote vote(int voter, Subject subject) {
        return vote(voter, subject, cluster.stage.keys.genesis().id());
    }

    private Vote vote(int voter, Subject subject, Digest clusterId) {
        Keys keys = cluster.replica(voter).keys();
        return new Notary(clusterId, keys.scheme()).sign(keys.genesis().view(), subject, voter, keys.voteKey());
    }
}
