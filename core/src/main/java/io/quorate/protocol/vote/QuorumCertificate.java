package io.quorate.protocol.vote;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.membership.View;
import java.util.List;

/** A quorum's votes on one subject. One that comes from a peer proves nothing until {@link VoteSignatures} has checked it. */
public record QuorumCertificate(VoteSubject subject, List<Vote> votes) implements Encodable {
    public long instance() {
        return subject.instance();
    }

    public long regency() {
        return subject.regency();
    }

    public Digest digest() {
        return subject.digest();
    }

    public static QuorumCertificate decode(ByteReader reader) throws MalformedException {
        return new QuorumCertificate(VoteSubject.decode(reader), reader.getList(View.MAX_MEMBERS, Vote::decode));
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.put(subject).putList(votes);
    }
}
