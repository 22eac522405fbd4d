package io.quorate.chain;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.membership.View;
import java.util.List;

/** A quorum's votes on one subject. One that comes from a peer proves nothing until {@link Notary} has checked it. */
public record Certificate(Subject subject, List<Vote> votes) implements Encodable {
    public long instance() {
        return subject.instance();
    }

    public long regency() {
        return subject.regency();
    }

    public Digest digest() {
        return subject.digest();
    }

    public static Certificate decode(Source source) throws MalformedException {
        return new Certificate(Subject.decode(source), source.getList(View.MAX_MEMBERS, Vote::decode));
    }

    @Override
    public void encode(Sink sink) {
        sink.put(subject).putList(votes);
    }
}
