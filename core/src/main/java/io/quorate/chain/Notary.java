package io.quorate.chain;

import static java.util.Objects.requireNonNull;

import io.quorate.codec.Encodable;
import io.quorate.crypto.Digest;
import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.crypto.Verifier;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Checks votes and certificates for one cluster. Each thread has its own. */
public final class Notary {
    private static final int DOMAIN = 0x51564f31; // "QVO1": no bundle's signature fits a vote

    private final Digest clusterId;
    private final SignatureScheme scheme;
    private final Map<ByteBuffer, Verifier> verifiers = new HashMap<>();

    public Notary(Digest clusterId, SignatureScheme scheme) {
        this.clusterId = clusterId;
        this.scheme = scheme;
    }

    public Digest clusterId() {
        return clusterId;
    }

    public Vote sign(View view, Subject subject, int voter, Signer key) {
        return view.quorum().byzantine() ? signAlways(subject, voter, key) : new Vote(voter, new byte[0]);
    }

    /** For the ACCEPT that ends a view. Its proof passes through strangers, so the crash model signs it too. */
    public Vote signAlways(Subject subject, int voter, Signer key) {
        return new Vote(voter, key.sign(message(subject)));
    }

    /** Whether a quorum of this view has signed for the next. */
    public boolean proves(View view, ViewProof proof) {
        Certificate certificate = proof.certificate();
        return decides(view, proof.header(), certificate)
                && (view.quorum().byzantine()
                        || certificate.votes().stream()
                                .allMatch(vote -> isSignedBy(
                                        requireNonNull(view.member(vote.voter())), certificate.subject(), vote)));
    }

    public Verifier verifier(Member member) {
        if (verifiers.size() > 2 * View.MAX_MEMBERS) {
            verifiers.clear(); // Keys come and go with the members.
        }
        return verifiers.computeIfAbsent(ByteBuffer.wrap(member.voteKey()), key -> scheme.verifier(member.voteKey()));
    }

    public boolean isGenuine(View view, Subject subject, Vote vote) {
        Member member = view.member(vote.voter());
        if (member == null || subject.view() != view.number()) {
            return false;
        }
        return !view.quorum().byzantine() || isSignedBy(member, subject, vote);
    }

    boolean isSignedBy(Member member, Subject subject, Vote vote) {
        return verifier(member).verify(message(subject), vote.signature());
    }

    /** Whether a quorum of this view cast votes of this kind on the certificate's subject. */
    public boolean isValid(View view, Subject.Kind kind, Certificate certificate) {
        Subject subject = certificate.subject();
        if (subject.kind() != kind || subject.view() != view.number()) {
            return false;
        }
        if (kind == Subject.Kind.WRITE && !view.quorum().byzantine()) {
            return true; // Where nobody lies, the leader's proposal is the lock.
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
    public boolean decides(View view, BatchHeader header, Certificate certificate) {
        return certificate.instance() == header.instance()
                && certificate.digest().equals(header.digest())
                && isValid(view, Subject.Kind.ACCEPT, certificate);
    }

    private byte[] message(Subject subject) {
        Encodable message = sink -> sink.putInt(DOMAIN).put(clusterId).put(subject);
        return message.toBytes();
    }
}
