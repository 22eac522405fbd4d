package io.quorate.host;

import io.quorate.crypto.Authority;
import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.membership.Genesis;

/** Who a replica is, and what it checks others against. */
public record Keys(Genesis genesis, int self, Signer voteKey, SignatureScheme scheme, Authority authority) {}
