package io.quorate.testkit.operations;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Client;
import io.quorate.ConfigurationException;
import io.quorate.DisagreementException;
import io.quorate.Maintenance;
import io.quorate.Progress;
import io.quorate.Salvage;
import io.quorate.Verification;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.membership.Genesis;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LockedBatch;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.storage.Storage;
import io.quorate.testkit.LocalCluster;
import io.quorate.testkit.fixtures.CountingService;
import io.quorate.testkit.fixtures.Polling;
import io.quorate.testkit.fixtures.StoppedReplicaFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Verifies and salvages copies of one cluster, whose replica 3 was stopped long before the others. */
class StoppedReplicasTest {
    private static final int EARLY = 5;
    private static final int COMMANDS = 45;

    @TempDir
    static Path original;

    @TempDir
    Path scratch;

    private final Maintenance maintenance = Maintenance.create();

    @BeforeAll
    static void runACluster() {
        try (LocalCluster cluster = LocalCluster.builder(CountingService::new)
                .set("checkpoint.period", "16")
                .directory(original)
                .start()) {
            Client client = cluster.client().withTimeout(Polling.PATIENT);
            Polling.untilVoting(cluster);
            for (int i = 0; i < COMMANDS; i++) {
                CountingService.add(client);
                if (i + 1 == EARLY) {
                    settle(cluster, 0, 1, 2, 3);
                    cluster.stop(3);
                }
            }
            settle(cluster, 0, 1, 2);
            assertThatThrownBy(() -> Maintenance.create().verify(cluster.directory(0), entry -> {}, Progress.NONE))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("locked");
            // Before the client, so that its session stays open.
            cluster.ids().forEach(cluster::stop);
        }
    }

    private static void settle(LocalCluster cluster, int... ids) {
        Polling.until(
                "all have executed alike",
                () -> Arrays.stream(ids)
                                .mapToLong(id -> cluster.replica(id).status().executed())
                                .distinct()
                                .count()
                        == 1);
    }

    @BeforeEach
    void copyIt() throws IOException {
        StoppedReplicaFiles.copy(original, scratch.resolve("old"));
    }

    @Test
    void wholeFilesAreListedAndLeftAlone() throws IOException {
        Map<Path, Digest> before = replica(0).contents();
        List<Verification.Entry> log = new ArrayList<>();

        assertThat(maintenance
                        .verify(replica(0).directory(), log::add, Progress.NONE)
                        .damage())
                .isEmpty();

        assertThat(log.stream().filter(entry -> entry.requests() > 0).map(Verification.Entry::requests))
                .endsWith(1, 1);
        assertThat(log).extracting(Verification.Entry::instance).isSorted().doesNotHaveDuplicates();
        salvage(0);
        assertThat(replica(0).contents()).isEqualTo(before);
    }

    @Test
    void damageIsFoundWhereverItLies() throws IOException, MalformedException {
        StoppedReplicaFiles.flip(replica(0).files(".log").get(0), 2000);
        StoppedReplicaFiles.flip(replica(1).files(".checkpoint").get(0), 100);
        replica(2).forgeCheckpoints(false);
        replica(3).wipe();

        assertThat(damage(0)).contains(".log at byte");
        assertThat(damage(1)).contains(".checkpoint at byte");
        assertThat(damage(2)).contains("does not have its digest", "no whole checkpoint");
        assertThat(damage(3)).contains("holds no log");
    }

    @Test
    void aDecisionThatNoQuorumSignedIsDamageAndIsNotReplayed() throws IOException, MalformedException {
        Batch batch = nextBatch(true);
        append(0, new LogRecord.Decided(new Decision(batch, certificate(VoteSubject.Kind.ACCEPT, batch, 0, 1))));
        Batch stray = nextBatch(false);
        append(1, new LogRecord.Decided(new Decision(stray, certificate(VoteSubject.Kind.ACCEPT, stray, 0, 1, 2))));

        assertThat(damage(0)).contains("no valid certificate");
        assertThat(damage(1)).contains("hash chain");
        Salvage salvage = salvage(0, 1, 2);
        assertCounts(salvage, COMMANDS);
        assertThat(salvage.complete()).isFalse();
    }

    @Test
    void threeDirectoriesVouchForAStateAndForItsEnd() throws IOException {
        Salvage salvage = salvage(0, 1, 2);

        assertCounts(salvage, COMMANDS);
        assertThat(salvage.vouched()).isTrue();
        assertThat(salvage.complete()).isTrue();
    }

    @Test
    void oneDirectoryIsSaidToBeUnvouchedAndPerhapsBehind() throws IOException {
        Salvage salvage = salvage(3);

        assertCounts(salvage, EARLY);
        assertThat(salvage.vouched()).isFalse();
        assertThat(salvage.complete()).isFalse();
        assertThat(String.join(" ", salvage.notes()))
                .contains("unvouched", "after position " + EARLY, "may be missing");
        assertCounts(salvage(3, 1), COMMANDS);
    }

    @Test
    void aForgedStateIsOutvotedOrRefused() throws IOException, MalformedException {
        for (int forger = 0; forger < 3; forger++) {
            int id = forger;
            replica(id).forgeCheckpoints(true);

            Salvage salvage = salvage(0, 1, 2);
            assertCounts(salvage, COMMANDS);
            assertThat(salvage.vouched()).isTrue();
            assertThatThrownBy(() -> salvage(id, (id + 1) % 3)).isInstanceOf(DisagreementException.class);

            replica(id).forgeCheckpoints(true); // Which undoes it.
        }
    }

    @Test
    void aDamagedCheckpointGivesWayToTheOlder() throws IOException {
        List<Path> checkpoints = replica(0).files(".checkpoint");
        StoppedReplicaFiles.flip(checkpoints.get(checkpoints.size() - 1), 100);
        assertCounts(salvage(0), COMMANDS);

        replica(0).wipe();
        assertThatThrownBy(() -> salvage(0)).hasMessageContaining("No state can be recovered");
        assertThatThrownBy(() -> salvage(1, 1)).hasMessageContaining("both replica 1");
    }

    @Test
    void aBatchWhoseDecisionAPowerCutTookIsKept() throws IOException, MalformedException {
        Batch batch = nextBatch(true);
        append(1, new LogRecord.Locked(new LockedBatch(batch, certificate(VoteSubject.Kind.WRITE, batch, 0, 1, 2))));
        List<Verification.Entry> listed = new ArrayList<>();
        Maintenance.create().verify(replica(1).directory(), listed::add, Progress.NONE);
        assertThat(listed)
                .filteredOn(Verification.Entry::onlyLocked)
                .extracting(Verification.Entry::instance)
                .containsExactly(batch.instance());

        assertCounts(salvage(0, 1, 2), COMMANDS + 1);
    }

    private StoppedReplicaFiles replica(int id) {
        return StoppedReplicaFiles.of(scratch.resolve("old"), id);
    }

    private String damage(int id) {
        return String.join(
                " ",
                maintenance
                        .verify(replica(id).directory(), entry -> {}, Progress.NONE)
                        .damage());
    }

    private Salvage salvage(int... ids) throws IOException {
        Path file = scratch.resolve("salvage");
        Files.deleteIfExists(file);
        return maintenance.salvage(
                StoppedReplicaFiles.directories(scratch.resolve("old"), ids),
                new CountingService(),
                file,
                Progress.NONE);
    }

    private void assertCounts(Salvage salvage, long count) throws IOException {
        byte[] file = Files.readAllBytes(scratch.resolve("salvage"));
        assertThat(ByteBuffer.wrap(file).getLong(file.length - Long.BYTES))
                .as("%s", salvage.notes())
                .isEqualTo(count);
        assertThat(salvage.backup().position()).isEqualTo(count);
    }

    /** One more command of the session that was open. */
    private Batch nextBatch(boolean chained) throws IOException, MalformedException {
        try (Storage storage = replica(2).open()) {
            Batch last = requireNonNull(
                            storage.log().decision(storage.log().recovered().decided()))
                    .batch();
            RequestBundle before =
                    (RequestBundle) last.bundles().get(last.bundles().size() - 1);
            Digest cluster = last.header().clusterId();
            long number = before.number() + 1;
            Bundle bundle = RequestBundle.of(
                    cluster,
                    null,
                    before.session(),
                    number,
                    number,
                    false,
                    List.of(new ClientRequest(RequestKind.COMMAND, CountingService.ADD)));
            return new Batch(
                    new BatchHeader(
                            cluster,
                            last.instance() + 1,
                            chained ? last.digest() : Digest.ZERO,
                            0,
                            last.header().timestampMillis(),
                            List.of(bundle.digest()),
                            null),
                    List.of(bundle));
        }
    }

    private QuorumCertificate certificate(VoteSubject.Kind kind, Batch batch, int... voters)
            throws IOException, MalformedException {
        Genesis genesis = replica(0).genesis();
        VoteSignatures signatures = new VoteSignatures(genesis.id(), new Ed25519Scheme());
        VoteSubject subject = new VoteSubject(kind, 0, 0, batch.instance(), batch.digest());
        List<Vote> votes = new ArrayList<>();
        for (int voter : voters) {
            votes.add(signatures.sign(
                    genesis.view(), subject, voter, replica(voter).voteKey()));
        }
        return new QuorumCertificate(subject, votes);
    }

    private void append(int id, LogRecord record) throws IOException, MalformedException {
        try (Storage storage = replica(id).open()) {
            storage.log().append(record);
        }
    }
}
