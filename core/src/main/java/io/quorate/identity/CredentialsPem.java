package io.quorate.identity;

import static io.quorate.identity.PemBlocks.KEY;
import static io.quorate.identity.PemBlocks.VOTE_KEY;
import static io.quorate.identity.PemBlocks.need;

import io.quorate.Credentials;
import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.membership.Genesis;
import io.quorate.membership.View;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Map;
import java.util.TreeMap;

/** Converts between an {@link PartyIdentity} and the PEM text that {@link Credentials} holds. */
public final class CredentialsPem {
    static final String SEAL = "QUORATE CREDENTIALS";

    private static final String CERTIFICATE = "CERTIFICATE";
    private static final String GENESIS = "QUORATE GENESIS";
    private static final String VIEW = "QUORATE VIEW";

    private CredentialsPem() {}

    public static Credentials encode(PartyIdentity identity) {
        Map<String, byte[]> blocks = new TreeMap<>();
        blocks.put(CERTIFICATE, PartyIdentity.encoded(identity.certificate()));
        blocks.put(GENESIS, identity.genesis().toBytes());
        if (identity.hasKeys()) {
            blocks.put(KEY, identity.key().getEncoded());
        }
        if (identity.voteKey().length > 0) {
            blocks.put(VOTE_KEY, identity.voteKey());
        }
        if (identity.view().number() > 0) {
            blocks.put(VIEW, identity.view().toBytes());
        }
        String title = identity.hasKeys()
                ? "The private keys of Quorate's " + identity + ". Keep them secret."
                : "The certificate of Quorate's " + identity + ", which keeps its private keys to itself.";
        return Credentials.fromPem(title + "\n" + PemBlocks.write(SEAL, blocks));
    }

    /** Reads credentials; {@code origin} names them in an error. */
    public static PartyIdentity decode(Credentials credentials, String origin) {
        try {
            Map<String, byte[]> blocks = PemBlocks.read(credentials.toPem(), SEAL, GENESIS, CERTIFICATE);
            PartyIdentity identity = new PartyIdentity(
                    ByteReader.whole(need(blocks, GENESIS), Genesis::decode),
                    PartyIdentity.parse(need(blocks, CERTIFICATE)),
                    blocks.containsKey(KEY) ? privateKey(need(blocks, KEY)) : null,
                    blocks.getOrDefault(VOTE_KEY, new byte[0]));
            ByteReader.require(
                    identity.hasKeys() || (identity.is(CertificateRole.REPLICA) && !blocks.containsKey(VOTE_KEY)),
                    "there is no " + KEY + " block");
            return blocks.containsKey(VIEW)
                    ? identity.startingFrom(ByteReader.whole(need(blocks, VIEW), View::decode))
                    : identity;
        } catch (MalformedException | GeneralSecurityException e) {
            throw PemBlocks.unusable(origin, e);
        }
    }

    static PrivateKey privateKey(byte[] encoded) throws GeneralSecurityException {
        return KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(encoded));
    }
}
