package io.quorate.runtime.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Cluster;
import io.quorate.Replica;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DurabilityProvidersTest {
    @Test
    void withoutTheDurabilityModuleNothingFallsBackToMemory(@TempDir Path directory) {
        Cluster cluster = Cluster.builder().replica(0, "127.0.0.1", 12_000).build();
        Replica.Builder replica =
                Replica.builder().credentials(cluster.replica(0)).dataDirectory(directory);
        assertThatThrownBy(replica::format).hasMessageContaining("quorate-durability");
        assertThatThrownBy(() -> cluster.writeTo(directory)).hasMessageContaining("quorate-durability");
        assertThat(directory).isEmptyDirectory();
    }
}
