package io.quorate.client;

import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.membership.Genesis;
import io.quorate.membership.View;

/** Who a client is, and the view that it starts from. The identity key's public part is its certificate. */
public record ClientKeys(Genesis genesis, View view, String identity, Signer identityKey, SignatureScheme scheme) {}
