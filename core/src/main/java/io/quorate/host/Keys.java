package io.quorate.host;

import io.quorate.crypto.Authority;
import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.membership.Genesis;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Who a replica is, and what it checks others against. */
public record Keys(Genesis genesis, int self, Signer voteKey, SignatureScheme scheme, Authority authority) {
    /** This replica as the view lists it; absent if its id is not there, or has other keys. */
    public @Nullable Member entryIn(View view) {
        Member entry = view.listed(self);
        return entry != null && Arrays.equals(entry.voteKey(), voteKey.publicPart()) ? entry : null;
    }
}
