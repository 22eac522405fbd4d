package io.quorate.testkit.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.ConfigurationException;
import io.quorate.Credentials;
import io.quorate.DeniedException;
import io.quorate.testkit.LocalCluster;
import io.quorate.testkit.fixtures.CountingService;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class AdministratorTest {
    private static final Duration PATIENT = Duration.ofSeconds(60);

    private static Client connect(Credentials credentials) {
        return Client.builder().credentials(credentials).timeout(PATIENT).connect();
    }

    @Test
    void aRevokedIdentityStaysOutThroughARestartAndThroughItsNameBeingAddedAgain() {
        try (LocalCluster cluster = LocalCluster.builder(CountingService::new)
                        .set("requests.signed", "false")
                        .start();
                Administrator administrator = Client.builder()
                        .directory(cluster.directory().resolve("admin"))
                        .timeout(PATIENT)
                        .administer();
                Client old = connect(administrator.addClient("ada"))) {
            assertThat(CountingService.add(old)).isEqualTo(1);

            assertThat(administrator.revokeClient("ada")).isTrue();
            assertThatThrownBy(() -> CountingService.read(old)).isInstanceOf(DeniedException.class);
            assertThatThrownBy(() -> CountingService.add(old)).isInstanceOf(DeniedException.class);

            cluster.ids().forEach(cluster::restart);
            try (Client renewed = connect(administrator.addClient("ada"))) {
                assertThat(CountingService.add(renewed)).isEqualTo(2);
            }
            assertThatThrownBy(() -> CountingService.add(old)).isInstanceOf(DeniedException.class);
        }
    }

    @Test
    void aClientsKeyGivesNoOrders() {
        try (LocalCluster cluster = LocalCluster.builder(CountingService::new).build()) {
            assertThatThrownBy(() -> Administrator.connect(cluster.directory().resolve("client")))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("authority");
        }
    }
}
