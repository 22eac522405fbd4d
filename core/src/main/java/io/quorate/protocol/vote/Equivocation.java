package io.quorate.protocol.vote;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.membership.Member;
import io.quorate.membership.View;

/**
 * Two votes of one replica that contradict each other. If both signatures are genuine, they prove to anyone that the
 * replica is faulty.
 */
public record Equivocation(SignedVote one, SignedVote other) implements Encodable {
    public int culprit() {
        return one.vote().voter();
    }

    /**
     * Whether both votes are signed by the replica that has the culprit's id in this view, and not by an earlier holder
     * of that id. Votes in the crash model have no signatures, and prove nothing.
     */
    public boolean isProven(View view, VoteSignatures signatures) {
        Member holder = view.listed(culprit());
        return view.quorum().byzantine()
                && holder != null
                && one.contradicts(other)
                && signatures.isSignedBy(holder, one.subject(), one.vote())
                && signatures.isSignedBy(holder, other.subject(), other.vote());
    }

    public String describe() {
        VoteSubject subject = one.subject();
        return "it signed " + subject.kind() + " for both " + subject.digest() + " and "
                + other.subject().digest() + " in instance " + subject.instance() + ", view " + subject.view()
                + ", regency " + subject.regency();
    }

    public static Equivocation decode(ByteReader reader) throws MalformedException {
        return new Equivocation(SignedVote.decode(reader), SignedVote.decode(reader));
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.put(one).put(other);
    }
}
