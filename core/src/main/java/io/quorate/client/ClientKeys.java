package io.quorate.client;

import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.membership.Genesis;

/** Who a client is. The identity key's public part is its certificate. */
public record ClientKeys(Genesis genesis, String identity, Signer identityKey, SignatureScheme scheme) {}
