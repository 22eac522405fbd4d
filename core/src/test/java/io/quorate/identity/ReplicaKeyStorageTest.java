package io.quorate.identity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.ConfigurationException;
import io.quorate.FaultModel;
import io.quorate.crypto.CertificateKeyDigest;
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

class ReplicaKeyStorageTest {
    @TempDir
    Path scratch;

    @Test
    void aFileOfKeysIsItsOwnersAloneAndGivesOutOnlyThePublicHalves() throws IOException {
        Path file = scratch.resolve("new/keys.pem");
        ReplicaKeyPairs made = ReplicaKeyStorage.create(file);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        assertThat(ReplicaKeyStorage.read(file, null).privateVote()).isEqualTo(made.privateVote());

        String text = ReplicaKeysPem.encode(made.publicPart());
        assertThat(text).doesNotContain("PRIVATE", "QUORATE VOTE KEY");
        assertThat(ReplicaKeysPem.publicKeys("\uFEFF" + text.replace("\n", "\r\n"), "They")
                        .vote())
                .isEqualTo(made.vote());
        assertThatThrownBy(() -> ReplicaKeyStorage.create(file)).isInstanceOf(ConfigurationException.class);
        assertThatThrownBy(() -> ReplicaKeysPem.publicKeys(Files.readString(file), "They"))
                .hasMessageContaining("private keys too");
        assertThatThrownBy(() -> ReplicaKeyStorage.read(Files.writeString(scratch.resolve("public"), text), null))
                .hasMessageContaining("only public");
        assertThatThrownBy(() -> ReplicaKeyStorage.read(file, file)).hasMessageContaining("no key store");
    }

    @Test
    void aKeyOnAnotherCurveIsRefused() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(384);
        String text = ReplicaKeysPem.encode(
                new ReplicaKeyPairs(generator.generateKeyPair().getPublic(), new byte[32], null, new byte[0]));
        assertThatThrownBy(() -> ReplicaKeysPem.publicKeys(text, "They")).hasMessageContaining("P-256");
    }

    @Test
    void onlyWhatTheAuthorityHasIssuedIsRenewed() {
        NewClusterKeys clusterKeys = TestClusterKeys.ofOne(FaultModel.CRASH, 0);
        CertificateIssuer certifier = new CertificateIssuer(clusterKeys.authority(), Duration.ofDays(36_500));
        PartyIdentity ada = clusterKeys.client("ada");
        PartyIdentity renewed = certifier.renew(ada);
        assertThat(renewed.expiry()).isAfter(ada.expiry().plus(Duration.ofDays(30_000)));
        assertThat(CertificateKeyDigest.of(PartyIdentity.encoded(renewed.certificate())))
                .isEqualTo(PartyIdentity.linkKey(ada.certificate()));

        PartyIdentity foreign = TestClusterKeys.ofOne(FaultModel.CRASH, 0).client("ada");
        PartyIdentity smuggled = new PartyIdentity(ada.genesis(), foreign.certificate(), foreign.key(), new byte[0]);
        assertThatThrownBy(() -> certifier.renew(foreign)).hasMessageContaining("another cluster");
        assertThatThrownBy(() -> certifier.renew(smuggled)).hasMessageContaining("has not issued");
        assertThatThrownBy(() -> certifier.renew(clusterKeys.authority())).hasMessageContaining("never expires");
    }

    @Test
    void aRenewalGoesThroughALinkAndKeepsTheMode() throws IOException {
        NewClusterKeys clusterKeys = TestClusterKeys.ofOne(FaultModel.CRASH, 0);
        PartyIdentity ada = clusterKeys.client("ada");
        CredentialsFile.write(scratch, ada);
        Path file = Files.setPosixFilePermissions(
                scratch.resolve("credentials.pem"), PosixFilePermissions.fromString("rw-r-----"));
        Path linked = Files.createDirectory(scratch.resolve("linked"));
        Files.createSymbolicLink(linked.resolve("credentials.pem"), file);

        CredentialsFile.renew(linked, new CertificateIssuer(clusterKeys.authority(), Duration.ofDays(1)).renew(ada));

        assertThat(linked.resolve("credentials.pem")).isSymbolicLink();
        assertThat(CredentialsFile.read(scratch).expiry()).isBefore(ada.expiry());
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-r-----");
    }

    @Test
    void anEndIsAnnouncedThirtyDaysAhead() {
        assertThat(new CertificateExpiry("client ada", Instant.now().plus(Duration.ofDays(31))).warning())
                .isEmpty();
        assertThat(new CertificateExpiry("client ada", Instant.now().plus(Duration.ofDays(29))).warning())
                .contains("client ada expires", "quorate renew");
        assertThat(new CertificateExpiry("client ada", Instant.EPOCH).warning()).contains("expired at 1970");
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
