package io.quorate.identity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.ConfigurationException;
import io.quorate.FaultModel;
import io.quorate.crypto.CertifiedKey;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnKeysTest {
    @TempDir
    Path scratch;

    @Test
    void aFileOfKeysIsItsOwnersAloneAndGivesOutOnlyThePublicHalves() throws IOException {
        Path file = scratch.resolve("new/keys.pem");
        ReplicaKeys made = OwnKeys.create(file);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        assertThat(OwnKeys.read(file, null).privateVote()).isEqualTo(made.privateVote());

        String text = KeysText.encode(made.publicPart());
        assertThat(text).doesNotContain("PRIVATE", "QUORATE VOTE KEY");
        assertThat(KeysText.publicKeys("\uFEFF" + text.replace("\n", "\r\n"), "They")
                        .vote())
                .isEqualTo(made.vote());
        assertThatThrownBy(() -> OwnKeys.create(file)).isInstanceOf(ConfigurationException.class);
        assertThatThrownBy(() -> KeysText.publicKeys(Files.readString(file), "They"))
                .hasMessageContaining("private keys too");
        assertThatThrownBy(() -> OwnKeys.read(Files.writeString(scratch.resolve("public"), text), null))
                .hasMessageContaining("only public");
        assertThatThrownBy(() -> OwnKeys.read(file, file)).hasMessageContaining("no key store");
    }

    @Test
    void aKeyOnAnotherCurveIsRefused() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(384);
        String text = KeysText.encode(
                new ReplicaKeys(generator.generateKeyPair().getPublic(), new byte[32], null, new byte[0]));
        assertThatThrownBy(() -> KeysText.publicKeys(text, "They")).hasMessageContaining("P-256");
    }

    @Test
    void onlyWhatTheAuthorityHasIssuedIsRenewed() {
        Issuer issuer = Issuers.ofOne(FaultModel.CRASH, 0);
        Certifier certifier = new Certifier(issuer.authority(), Duration.ofDays(36_500));
        Identity ada = issuer.client("ada");
        Identity renewed = certifier.renew(ada);
        assertThat(renewed.expiry()).isAfter(ada.expiry().plus(Duration.ofDays(30_000)));
        assertThat(CertifiedKey.of(Identity.encoded(renewed.certificate())))
                .isEqualTo(Identity.linkKey(ada.certificate()));

        Identity foreign = Issuers.ofOne(FaultModel.CRASH, 0).client("ada");
        Identity smuggled = new Identity(ada.genesis(), foreign.certificate(), foreign.key(), new byte[0]);
        assertThatThrownBy(() -> certifier.renew(foreign)).hasMessageContaining("another cluster");
        assertThatThrownBy(() -> certifier.renew(smuggled)).hasMessageContaining("has not issued");
        assertThatThrownBy(() -> certifier.renew(issuer.authority())).hasMessageContaining("never expires");
    }

    @Test
    void aRenewalGoesThroughALinkAndKeepsTheMode() throws IOException {
        Issuer issuer = Issuers.ofOne(FaultModel.CRASH, 0);
        Identity ada = issuer.client("ada");
        CredentialsFile.write(scratch, ada);
        Path file = Files.setPosixFilePermissions(
                scratch.resolve("credentials.pem"), PosixFilePermissions.fromString("rw-r-----"));
        Path linked = Files.createDirectory(scratch.resolve("linked"));
        Files.createSymbolicLink(linked.resolve("credentials.pem"), file);

        CredentialsFile.renew(linked, new Certifier(issuer.authority(), Duration.ofDays(1)).renew(ada));

        assertThat(linked.resolve("credentials.pem")).isSymbolicLink();
        assertThat(CredentialsFile.read(scratch).expiry()).isBefore(ada.expiry());
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-r-----");
    }

    @Test
    void anEndIsAnnouncedThirtyDaysAhead() {
        assertThat(new Expiry("client ada", Instant.now().plus(Duration.ofDays(31))).warning())
                .isEmpty();
        assertThat(new Expiry("client ada", Instant.now().plus(Duration.ofDays(29))).warning())
                .contains("client ada expires", "quorate renew");
        assertThat(new Expiry("client ada", Instant.EPOCH).warning()).contains("expired at 1970");
    }

    @Test
    void aFileOfKeysThatCouldNotBeWrittenIsNotLeftBehind() {
        Path file = scratch.resolve("keys.pem");
        // An interrupt fails the write, and not the opening.
        Thread.currentThread().interrupt();
        try {
            assertThatThrownBy(() -> SecretFile.create(file, "key")).isInstanceOf(ClosedByInterruptException.class);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
        assertThat(file).doesNotExist();
    }
}
