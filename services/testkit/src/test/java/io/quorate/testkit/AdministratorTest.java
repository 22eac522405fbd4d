package io.quorate.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.ConfigurationException;
import io.quorate.Credentials;
import io.quorate.DeniedException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class AdministratorTest {
    private static final Duration PATIENT = Duration.ofSeconds(60);

    private static Client connect(Credentials credentials) {
        return Client.builder().credentials(credentials).timeout(PATIENT).connect();
    }

    @Test
    void aRevokedIdentityStaysOutThroughARestartAndThroughItsNameBeingAddedAgain() {
        try (LocalCluster cluster = LocalCluster.builder(Tally::new)
                        .set("requests.signed", "false")
                        .start();
                Administrator administrator = Client.builder()
                        .directory(cluster.directory().resolve("admin"))
                        .timeout(PATIENT)
                        .administer();
                Client old = connect(administrator.addClient("ada"))) {
            assertThat(Tally.add(old)).isEqualTo(1);

            assertThat(administrator.revokeClient("ada")).isTrue();
            assertThatThrownBy(() -> Tally.read(old)).isInstanceOf(DeniedException.class);
            assertThatThrownBy(() -> Tally.add(old)).isInstanceOf(DeniedException.class);

            cluster.ids().forEach(cluster::restart);
            try (Client renewed = connect(administrator.addClient("ada"))) {
                assertThat(Tally.add(renewed)).isEqualTo(2);
            }
            assertThatThrownBy(() -> Tally.add(old)).isInstanceOf(DeniedException.class);
        }
    }

    @Test
    void aClientsKeyGivesNoOrders() {
        try (LocalCluster cluster = LocalCluster.builder(Tally::new).build()) {
            assertThatThrownBy(() -> Administrator.connect(cluster.directory().resolve("client")))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("authority");
        }
    }
}
