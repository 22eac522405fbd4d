package io.quorate.chain;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import io.quorate.membership.Amendment;
import io.quorate.membership.View;

/**
 * An administrator's signed request to change the view, for example its members or their weights. It names the view
 * that it changes, so it cannot be replayed later.
 *
 * @param certificate the administrator's X.509 certificate
 * @param leader the first leader of the next view, or {@link #ANY_LEADER}
 */
public record Change(SignedBytes signed, byte[] certificate, long view, Amendment amendment, int leader)
        implements Bundle {
    public static final int ANY_LEADER = -1;

    static final int KIND = 3;

    public static Change of(Digest clusterId, Signer identityKey, long view, Amendment amendment, int leader) {
        byte[] certificate = identityKey.publicPart();
        Encodable body = sink -> sink.putByte(KIND)
                .putBytes(certificate)
                .putLong(view)
                .put(amendment)
                .putInt(leader);
        return new Change(SignedBytes.sign(body, clusterId, identityKey), certificate, view, amendment, leader);
    }

    static Change parse(SignedBytes signed, Source body) throws MalformedException {
        return new Change(signed, body.getBytes(8192), body.getNatural(), Amendment.decode(body), body.getInt());
    }

    /**
     * Whether it names this view and would lead to a valid next view, in which the leader that it names is a member.
     */
    public boolean fits(View current) {
        return view == current.number()
                && amendment.objection(current) == null
                && (leader == ANY_LEADER || amendment.applyTo(current).member(leader) != null);
    }
}
