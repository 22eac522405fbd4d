package io.quorate.chain;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;

/** A vote together with its subject, so that a third replica can verify it. */
public record SignedVote(Subject subject, Vote vote) implements Encodable {
    /**
     * Whether the two are WRITEs, or ACCEPTs, of one replica for different batches in the same view, regency and
     * instance. No correct replica signs both. Signatures are not checked here.
     */
    public boolean contradicts(SignedVote other) {
        Subject theirs = other.subject;
        return vote.voter() == other.vote.voter()
                && (subject.kind() == Subject.Kind.WRITE || subject.kind() == Subject.Kind.ACCEPT)
                && subject.kind() == theirs.kind()
                && subject.view() == theirs.view()
                && subject.regency() == theirs.regency()
                && subject.instance() == theirs.instance()
                && !subject.digest().equals(theirs.digest());
    }

    public static SignedVote decode(Source source) throws MalformedException {
        return new SignedVote(Subject.decode(source), Vote.decode(source));
    }

    @Override
    public void encode(Sink sink) {
        sink.put(subject).put(vote);
    }
}
