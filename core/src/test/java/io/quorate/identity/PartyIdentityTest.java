package io.quorate.identity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.quorate.ConfigurationException;
import io.quorate.Credentials;
import io.quorate.FaultModel;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.membership.Genesis;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PartyIdentityTest {
    private static final SignatureScheme SCHEME = new Ed25519Scheme();
    private static final byte[] MESSAGE = {1, 2, 3};
    private static final NewClusterKeys ISSUER = newIssuer();
    private static final PartyIdentity ALICE = ISSUER.client("alice");

    private final CertificateVerifier authority = new CertificateVerifier(ALICE.genesis());

    private static NewClusterKeys newIssuer() {
        return TestClusterKeys.ofOne(FaultModel.CRASH, 7);
    }

    private boolean vouches(String name, PartyIdentity identity) {
        Signer signer = identity.signer();
        return authority.vouchesFor(name, signer.publicPart(), MESSAGE, signer.sign(MESSAGE));
    }

    private static PartyIdentity decode(String text) {
        return CredentialsPem.decode(Credentials.fromPem(text), "The text");
    }

    @Test
    void vouchesOnlyForItsOwnClientsUnderTheirOwnNames() {
        assertThat(vouches("alice", ALICE)).isTrue();
        assertThat(vouches("Alice", ALICE)).isFalse();
        assertThat(vouches("alice", newIssuer().client("alice"))).isFalse();
        assertThat(vouches("7", ISSUER.replica(7))).isFalse();
        assertThat(vouches("quorate", ISSUER.authority())).isFalse();
    }

    @Test
    void anAuthorityThatIsNoCertificateIsRefusedAsConfiguration() {
        for (byte[] bytes : List.of(new byte[0], MESSAGE, new byte[] {0x30, 0})) {
            assertThatThrownBy(() ->
                            new CertificateVerifier(new Genesis(ALICE.genesis().view(), bytes, null)))
                    .isInstanceOf(ConfigurationException.class);
        }
    }

    @Test
    void aNameInACertificateCannotForgeALine() throws CertificateException {
        String certificate = new String(PartyIdentity.encoded(ALICE.certificate()), StandardCharsets.ISO_8859_1);
        byte[] altered = certificate.replace("alice", "al\u001b[e").getBytes(StandardCharsets.ISO_8859_1);
        PartyIdentity identity =
                new PartyIdentity(ALICE.genesis(), PartyIdentity.parse(altered), ALICE.key(), new byte[0]);
        assertThatThrownBy(() -> identity.as(CertificateRole.REPLICA)).hasMessageContaining("'al [e'");
    }

    @Test
    void aKnownCertificateStillNeedsItsOwnSignature() {
        byte[] certificate = ALICE.signer().publicPart();
        assertThat(vouches("alice", ALICE)).isTrue();
        for (byte[] signature : List.of(
                new byte[0],
                new byte[64],
                ALICE.signer().sign(new byte[] {9}),
                ISSUER.client("alice").signer().sign(MESSAGE))) {
            assertThat(authority.vouchesFor("alice", certificate, MESSAGE, signature))
                    .isFalse();
        }
    }

    @Test
    void aCertificateThatIsCutOrAlteredGivesNoOtherName() {
        byte[] certificate = ALICE.signer().publicPart();
        for (int i = 0; i < certificate.length; i++) {
            byte[] altered = certificate.clone();
            altered[i] ^= 1;
            assertThat(authority.clientOf(altered)).as("byte %d", i).isNull();
            assertThat(authority.clientOf(Arrays.copyOf(certificate, i))).isNull();
        }
    }

    @Test
    void deeplyNestedBytesAreNoCertificate() {
        for (int length : new int[] {1024, 8192}) {
            byte[] nested = new byte[length];
            for (int i = 0; i < length; i += 2) {
                nested[i] = 0x30;
                nested[i + 1] = (byte) 0x80;
            }
            assertThat(authority.clientOf(nested)).isNull();
        }
    }

    @Test
    void theJdkAcceptsTheCertificates() throws GeneralSecurityException {
        ALICE.certificate().verify(ISSUER.authority().certificate().getPublicKey());
        ALICE.certificate().checkValidity();
        assertThat(ALICE.certificate().getBasicConstraints()).isEqualTo(-1);
    }

    @Test
    void credentialsSurviveWhatStoresAndEditorsDoToText() {
        String text = CredentialsPem.encode(ISSUER.replica(7)).toPem();
        for (String saved : List.of(
                text, text.replace("\n", "\r\n"), text.indent(4), text.replace("\n", " "), text.replace("\n", "\\n"))) {
            assertThat(decode(saved).as(CertificateRole.REPLICA).member(SCHEME).id())
                    .isEqualTo(7);
        }
    }

    @Test
    void badCredentialsAreRefusedWithTheCause() {
        String text = CredentialsPem.encode(ALICE).toPem();
        String key = "(?s)-----BEGIN PRIVATE KEY.*?END PRIVATE KEY-----";
        String otherKey =
                CredentialsPem.encode(ISSUER.client("bob")).toPem().replaceFirst("(?s).*(" + key + ").*", "$1");
        String format2 = Base64.getEncoder().encodeToString(new byte[] {0, 0, 0, 2});
        assertThatThrownBy(() -> decode("")).isInstanceOf(ConfigurationException.class);
        assertThatThrownBy(() -> decode(text.substring(0, text.length() - 40))).hasMessageContaining("no complete");
        assertThatThrownBy(() -> decode(text.replaceFirst(key, otherKey))).hasMessageContaining("damaged");
        assertThatThrownBy(() -> decode(text + text)).hasMessageContaining("two");
        assertThatThrownBy(() -> decode(text.replaceFirst("(CREDENTIALS-----\n)[^-]*", "$1" + format2)))
                .hasMessageContaining("format 2 is unknown");
        assertThatThrownBy(() -> decode(text).as(CertificateRole.REPLICA))
                .hasMessageContainingAll("client 'alice'", "replica's");
    }

    @Test
    void aClientsNameIsShortAndPlain() {
        assertThat(ISSUER.client("A.b_c-9").name()).isEqualTo("A.b_c-9");
        for (String name : List.of("", "a b", "x,OU=replica", "x".repeat(65), "line\n")) {
            assertThatThrownBy(() -> ISSUER.client(name)).isInstanceOf(ConfigurationException.class);
        }
    }

    @Test
    void onlyTheOwnerMayReadTheFile(@TempDir Path directory) throws IOException {
        assumeTrue(directory.getFileSystem().supportedFileAttributeViews().contains("posix"));
        CredentialsFile.write(directory, ALICE);
        assertThat(Files.getPosixFilePermissions(directory.resolve("credentials.pem")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(vouches("alice", CredentialsFile.read(directory))).isTrue();
    }
}
