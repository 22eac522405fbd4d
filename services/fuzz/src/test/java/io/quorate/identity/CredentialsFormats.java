package io.quorate.identity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.quorate.ConfigurationException;
import io.quorate.Credentials;
import io.quorate.FaultModel;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.crypto.SignatureScheme;
import io.quorate.fuzz.FuzzedFormat;
import io.quorate.fuzz.MultipartInput;
import io.quorate.settings.SettingsFormats;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Credentials as text, and the blocks behind their seal. */
public final class CredentialsFormats {
    private static final long FIXED_BYTES = 2 << 20;
    private static final List<String> LABELS =
            List.of("CERTIFICATE", "PRIVATE KEY", "QUORATE GENESIS", "QUORATE VOTE KEY");
    private static final SignatureScheme SCHEME = new Ed25519Scheme();
    private static final NewClusterKeys ISSUER = TestClusterKeys.ofOne(FaultModel.BYZANTINE, 0);
    private static final List<PartyIdentity> SAMPLES = List.of(ISSUER.replica(0), ISSUER.client("ada"));

    private CredentialsFormats() {}

    public static FuzzedFormat text() {
        List<byte[]> samples = SAMPLES.stream()
                .map(identity -> CredentialsPem.encode(identity).toPem().getBytes(UTF_8))
                .toList();
        return new FuzzedFormat("credentials", input -> accepts(new String(input, UTF_8)), samples, FIXED_BYTES);
    }

    /** Each piece of an input is a block, and they are given the seal that fits them. */
    public static FuzzedFormat blocks() {
        List<byte[]> samples = SAMPLES.stream()
                .map(identity -> MultipartInput.join(List.of(
                        PartyIdentity.encoded(identity.certificate()),
                        identity.key().getEncoded(),
                        identity.genesis().toBytes(),
                        identity.voteKey())))
                .toList();
        return new FuzzedFormat("credentials, seal fixed", input -> accepts(sealed(input)), samples, FIXED_BYTES);
    }

    /** Goes as far with them as the start of a replica or client does before it opens anything. */
    private static boolean accepts(String text) {
        try {
            PartyIdentity identity = CredentialsPem.decode(Credentials.fromPem(text), "The text");
            String encoded = CredentialsPem.encode(identity).toPem();
            assertEquals(
                    encoded,
                    assertDoesNotThrow(() ->
                                    CredentialsPem.encode(CredentialsPem.decode(Credentials.fromPem(encoded), "It")))
                            .toPem());
            var unused = new CertificateVerifier(identity.genesis());
            if (identity.voteKey().length > 0 || !identity.hasKeys()) {
                assertEquals(
                        PartyIdentity.linkKey(identity.certificate()),
                        identity.as(CertificateRole.REPLICA).member(SCHEME).linkKey());
            } else {
                assertArrayEquals(
                        PartyIdentity.encoded(identity.certificate()),
                        identity.as(CertificateRole.CLIENT).signer().publicPart());
            }
            return true;
        } catch (ConfigurationException refusal) {
            return SettingsFormats.refused(refusal);
        }
    }

    private static String sealed(byte[] input) {
        Map<String, byte[]> blocks = new TreeMap<>();
        for (byte[] piece : MultipartInput.split(input, LABELS.size())) {
            blocks.put(LABELS.get(blocks.size()), piece);
        }
        return PemBlocks.write(CredentialsPem.SEAL, blocks);
    }
}
