package io.quorate.protocol.vote;

import static java.util.Objects.requireNonNull;

import io.quorate.codec.Encodable;
import io.quorate.crypto.Digest;
import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.SignatureVerifier;
import io.quorate.crypto.Signer;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.protocol.batch.BatchHeader;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Signs votes, and verifies votes and certificates, for one cluster. A signature covers the cluster's id and every
 * field of the vote's subject, so a vote cannot be reused for another cluster, kind, view, regency or instance. In the
 * crash model votes are not signed.
 *
 * <p>It caches verifiers and is not thread-safe, so each thread has its own.
 */
public final class VoteSignatures {
    private static final int DOMAIN = 0x51564f31; // "QVO1", so that no other signature is valid as a vote

    private final Digest clusterId;
    private final SignatureScheme scheme;
    private final Map<ByteBuffer, SignatureVerifier> verifiers = new HashMap<>();

    public VoteSignatures(Digest clusterId, SignatureScheme scheme) {
        this.clusterId = clusterId;
        this.scheme = scheme;
    }

    public Digest clusterId() {
        return clusterId;
    }

    public Vote sign(View view, VoteSubject subject, int voter, Signer key) {
        return view.quorum().byzantine() ? signAlways(subject, voter, key) : new Vote(voter, new byte[0]);
    }

    /**
     * Signs even in the crash model. The ACCEPTs that end a view need this, because their certificate is passed on by
     * parties that the receiver does not trust yet.
     */
    public Vote signAlways(VoteSubject subject, int voter, Signer key) {
        return new Vote(voter, key.sign(message(subject)));
    }

    /** Whether a quorum of this view has signed the batch that starts the proof's view. */
    public boolean proves(View view, ViewProof proof) {
        QuorumCertificate certificate = proof.certificate();
        return decides(view, proof.header(), certificate)
                && (view.quorum().byzantine()
                        || certificate.votes().stream()
                                .allMatch(vote -> isSignedBy(
                                        requireNonNull(view.member(vote.voter())), certificate.subject(), vote)));
    }

    public SignatureVerifier verifier(Member member) {
        if (verifiers.size() > 2 * View.MAX_MEMBERS) {
            verifiers.clear(); // Changes of membership would otherwise grow the cache without limit.
        }
        return verifiers.computeIfAbsent(ByteBuffer.wrap(member.voteKey()), key -> scheme.verifier(member.voteKey()));
    }

    /** Whether the vote is that of a voting member of this view, on a subject of this view. */
    public boolean isGenuine(View view, VoteSubject subject, Vote vote) {
        Member member = view.member(vote.voter());
        if (member == null || subject.view() != view.number()) {
            return false;
        }
        return !view.quorum().byzantine() || isSignedBy(member, subject, vote);
    }

    boolean isSignedBy(Member member, VoteSubject subject, Vote vote) {
        return verifier(member).verify(message(subject), vote.signature());
    }

    /** Whether the certificate holds genuine votes of this kind from a quorum of distinct members of this view. */
    public boolean isValid(View view, VoteSubject.Kind kind, QuorumCertificate certificate) {
        VoteSubject subject = certificate.subject();
        if (subject.kind() != kind || subject.view() != view.number()) {
            return false;
        }
        if (kind == VoteSubject.Kind.WRITE && !view.quorum().byzantine()) {
            return true; // The crash model has no WRITE round, so its locks carry no votes.
        }
        Set<Integer> voters = new HashSet<>();
        for (Vote vote : certificate.votes()) {
            if (!voters.add(vote.voter()) || !isGenuine(view, subject, vote)) {
                return false;
            }
        }
        return view.quorum().reachedBy(voters);
    }

    /** Whether the certificate shows that this view decided this batch. */
    public boolean decides(View view, BatchHeader header, QuorumCertificate certificate) {
        return certificate.instance() == header.instance()
                && certificate.digest().equals(header.digest())
                && isValid(view, VoteSubject.Kind.ACCEPT, certificate);
    }

    private byte[] message(VoteSubject subject) {
        Encodable message = writer -> writer.putInt(DOMAIN).put(clusterId).put(subject);
        return message.toBytes();
    }
}
