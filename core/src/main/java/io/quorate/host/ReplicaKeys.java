package io.quorate.host;

import io.quorate.crypto.ClientSignatureVerifier;
import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.membership.Genesis;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A replica's id and signing key, and what it needs to verify others: the cluster's genesis, the signature scheme and
 * the certificate authority.
 */
public record ReplicaKeys(
        Genesis genesis, int self, Signer voteKey, SignatureScheme scheme, ClientSignatureVerifier authority) {
    /** Returns this replica's entry in a view, or null if the view lacks its id or lists that id with another key. */
    public @Nullable Member entryIn(View view) {
        Member entry = view.listed(self);
        return entry != null && Arrays.equals(entry.voteKey(), voteKey.publicPart()) ? entry : null;
    }
}
