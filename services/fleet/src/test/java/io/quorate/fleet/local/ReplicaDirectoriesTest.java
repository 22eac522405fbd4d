package io.quorate.fleet.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplicaDirectoriesTest {
    @TempDir
    Path scratch;

    @Test
    void aSuccessorDoesNotInheritItsPredecessorsData() throws IOException {
        ReplicaDirectories directories = new ReplicaDirectories(scratch);
        Path settings = Files.createDirectory(directories.of(2).directory()).resolve("quorate.properties");
        Files.writeString(settings, "log.dir = ../fast-disk");
        Files.createFile(settings.resolveSibling("credentials.pem"));

        assertThatThrownBy(() -> directories.describe(2, Map.of())).hasMessageContaining("holds its old data");
        assertThat(directories.describe(2, Map.of("log.dir", "fresh")).get("log.dir"))
                .contains("fresh");
    }
}
