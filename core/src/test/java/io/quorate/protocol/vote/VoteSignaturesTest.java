package io.quorate.protocol.vote;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.crypto.Digest;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.vote.VoteSubject.Kind;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class VoteSignaturesTest {
    private final ClusterFixture cluster = ClusterFixture.ofFour();
    private final VoteSubject subject = new VoteSubject(Kind.ACCEPT, 0, 3, 7, Digest.of(new byte[] {1}));

    private boolean accepts(QuorumCertificate certificate) {
        return cluster.signatures.isValid(cluster.view, Kind.ACCEPT, certificate);
    }

    @Test
    void aCertificateNeedsAQuorumOfDistinctMembers() {
        assertThat(accepts(cluster.certificate(subject, 0, 1, 3))).isTrue();
        assertThat(accepts(cluster.certificate(subject, 0, 1))).isFalse();
        assertThat(accepts(cluster.certificate(subject, 0, 1, 1))).isFalse();
        assertThat(accepts(cluster.certificate(subject, 0, 1, 4))).isFalse();
    }

    @Test
    void aVoteCountsForNoOtherKindRegencyInstanceOrBatch() {
        for (VoteSubject other : List.of(
                subject.as(Kind.WRITE),
                new VoteSubject(Kind.ACCEPT, 1, 3, 7, subject.digest()),
                new VoteSubject(Kind.ACCEPT, 0, 4, 7, subject.digest()),
                new VoteSubject(Kind.ACCEPT, 0, 3, 8, subject.digest()),
                new VoteSubject(Kind.ACCEPT, 0, 3, 7, Digest.ZERO))) {
            List<Vote> mixed = List.of(cluster.vote(subject, 0), cluster.vote(subject, 1), cluster.vote(other, 2));
            assertThat(accepts(new QuorumCertificate(subject, mixed)))
                    .as("%s", other)
                    .isFalse();
        }
    }

    @Test
    void aCertificateMeansNothingInAnotherClusterOrView() {
        QuorumCertificate certificate = cluster.certificate(subject, 0, 1, 2);
        assertThat(new VoteSignatures(Digest.ZERO, ClusterFixture.SCHEME)
                        .isValid(cluster.view, Kind.ACCEPT, certificate))
                .isFalse();
        assertThat(cluster.signatures.isValid(cluster.view.renewed(1, 0), Kind.ACCEPT, certificate))
                .isFalse();
    }

    @Test
    void theCrashModelFollowsOnlyViewsThatAreSigned() {
        ClusterFixture crash = new ClusterFixture(FaultModel.CRASH, 3);
        BatchHeader header =
                new BatchHeader(crash.genesis.id(), 1, Digest.ZERO, 0, 0, List.of(), crash.view.renewed(1, 0));
        VoteSubject accept = new VoteSubject(Kind.ACCEPT, 0, 0, 1, header.digest());
        QuorumCertificate signed = new QuorumCertificate(
                accept,
                Stream.of(0, 1)
                        .map(id -> crash.signatures.signAlways(accept, id, ClusterFixture.key(id)))
                        .toList());

        assertThat(crash.signatures.proves(crash.view, new ViewProof(header, crash.certificate(accept, 0, 1))))
                .isFalse();
        assertThat(crash.signatures.proves(crash.view, new ViewProof(header, signed)))
                .isTrue();
    }

    @Test
    void aChainOfViewsFollowsOnlyProvenSteps() {
        BatchHeader header =
                new BatchHeader(cluster.genesis.id(), 1, Digest.ZERO, 0, 0, List.of(), cluster.view.renewed(1, 0));
        VoteSubject accept = new VoteSubject(Kind.ACCEPT, 0, 0, 1, header.digest());
        ViewChain first = ViewChain.of(cluster.view);

        ViewProof weak = new ViewProof(header, cluster.certificate(accept, 0, 1));
        ViewProof foreign = new ViewProof(header, cluster.certificate(subject, 0, 1, 2));
        ViewProof good = new ViewProof(header, cluster.certificate(accept, 0, 1, 2));

        assertThat(first.follow(List.of(weak), cluster.signatures).current().number())
                .isZero();
        assertThat(first.follow(List.of(foreign), cluster.signatures).current().number())
                .isZero();
        assertThat(first.follow(List.of(good, good), cluster.signatures).proofs())
                .containsExactly(good);
    }
}
