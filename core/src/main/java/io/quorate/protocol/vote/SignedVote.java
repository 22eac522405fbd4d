package io.quorate.protocol.vote;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;

/** A vote together with its subject, so that a third replica can verify it. */
public record SignedVote(VoteSubject subject, Vote vote) implements Encodable {
    /**
     * Whether the two are WRITEs, or ACCEPTs, of one replica for different batches in the same view, regency and
     * instance. No correct replica signs both. Signatures are not checked here.
     */
    public boolean contradicts(SignedVote other) {
        VoteSubject theirs = other.subject;
        return vote.voter() == other.vote.voter()
                && (subject.kind() == VoteSubject.Kind.WRITE || subject.kind() == VoteSubject.Kind.ACCEPT)
                && subject.kind() == theirs.kind()
                && subject.view() == theirs.view()
                && subject.regency() == theirs.regency()
                && subject.instance() == theirs.instance()
                && !subject.digest().equals(theirs.digest());
    }

    public static SignedVote decode(ByteReader reader) throws MalformedException {
        return new SignedVote(VoteSubject.decode(reader), Vote.decode(reader));
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.put(subject).put(vote);
    }
}
