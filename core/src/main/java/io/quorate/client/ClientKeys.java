package io.quorate.client;

import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.membership.Genesis;
import io.quorate.membership.View;

/**
 * A client's identity and signing key, and the genesis and view that it trusts at the start. The public part of the
 * identity key is the client's certificate.
 */
public record ClientKeys(Genesis genesis, View view, String identity, Signer identityKey, SignatureScheme scheme) {}
