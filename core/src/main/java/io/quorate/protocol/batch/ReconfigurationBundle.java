package io.quorate.protocol.batch;

import io.quorate.codec.ByteReader;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import io.quorate.membership.View;
import io.quorate.membership.ViewAmendment;

/**
 * An administrator's signed request to change the view, for example its members or their weights. It names the view
 * that it changes, so it cannot be replayed later.
 *
 * @param certificate the administrator's X.509 certificate
 * @param leader the first leader of the next view, or {@link #ANY_LEADER}
 */
public record ReconfigurationBundle(
        SignedBundleBody signed, byte[] certificate, long view, ViewAmendment amendment, int leader) implements Bundle {
    public static final int ANY_LEADER = -1;

    static final int KIND = 3;

    public static ReconfigurationBundle of(
            Digest clusterId, Signer identityKey, long view, ViewAmendment amendment, int leader) {
        byte[] certificate = identityKey.publicPart();
        Encodable body = writer -> writer.putByte(KIND)
                .putBytes(certificate)
                .putLong(view)
                .put(amendment)
                .putInt(leader);
        return new ReconfigurationBundle(
                SignedBundleBody.sign(body, clusterId, identityKey), certificate, view, amendment, leader);
    }

    static ReconfigurationBundle parse(SignedBundleBody signed, ByteReader body) throws MalformedException {
        return new ReconfigurationBundle(
                signed, body.getBytes(8192), body.getNatural(), ViewAmendment.decode(body), body.getInt());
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
