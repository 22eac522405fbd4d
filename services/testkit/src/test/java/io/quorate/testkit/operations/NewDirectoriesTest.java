package io.quorate.testkit.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Cluster;
import io.quorate.Replica;
import io.quorate.testkit.fixtures.CountingService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class NewDirectoriesTest {
    private final Cluster.Builder description = Cluster.builder().replica(0, "127.0.0.1", 11_000);

    @TempDir
    Path scratch;

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void everyFileAndDirectoryOfANewClusterIsSynced() throws IOException {
        Path cluster = scratch.resolve("above/cluster");
        Path events = scratch.resolve("syncs.jfr");
        try (Recording recording = new Recording()) {
            recording.enable("jdk.FileForce").withoutThreshold();
            recording.start();
            description.build().writeTo(cluster);
            recording.stop();
            recording.dump(events);
        }
        List<Path> synced = RecordingFile.readAllEvents(events).stream()
                .map(event -> event.getString("path").replace(".cluster.unfinished/.draft", "cluster"))
                .map(name -> Path.of(name).normalize())
                .toList();
        try (Stream<Path> written = Files.walk(cluster.getParent())) {
            assertThat(synced).containsAll(written.toList()).contains(scratch);
        }
    }

    @Test
    void partsThatWereMovedBeforeAKillAreRefusedAndThenReplaced() throws IOException {
        Path cluster =
                Files.createDirectories(scratch.resolve("cluster/lost+found")).getParent();
        description.build().writeTo(cluster);
        Files.move(
                cluster.resolve("client"),
                Files.createDirectory(cluster.resolve(".draft")).resolve("client"));
        Files.writeString(cluster.resolve(".unfinished"), "format=1\npart=admin\npart=client\npart=replica-0\n");
        assertThatThrownBy(() -> Replica.start(cluster.resolve("replica-0"), new CountingService()))
                .hasMessageContaining("is unfinished");

        Path notes = Files.writeString(cluster.resolve("notes.txt"), "not ours");
        assertThatThrownBy(() -> description.build().writeTo(cluster))
                .hasMessageContaining("not empty: it holds notes.txt");
        assertThat(cluster.resolve("admin")).exists();
        Files.delete(notes);

        description.build().writeTo(cluster);
        assertThat(cluster.toFile().list()).containsExactlyInAnyOrder("admin", "client", "lost+found", "replica-0");
    }

    @Test
    void anInterruptedAttemptSaysSoAndCanBeRepeated() {
        Path cluster = scratch.resolve("cluster");
        Cluster keys = description.build();
        Thread.currentThread().interrupt();
        try {
            assertThatThrownBy(() -> keys.writeTo(cluster)).hasMessage("Making " + cluster + " was interrupted.");
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
        assertThat(cluster).doesNotExist();

        keys.writeTo(cluster);
        assertThat(scratch.toFile().list()).containsExactly("cluster");
    }

    @Test
    void aLogOnAnotherDiskIsFormattedAgainOnlyIfItWasNeverFinished() throws IOException {
        Path log = scratch.resolve("log");
        description.set("log.dir", log.toString()).build().writeTo(scratch.resolve("first"));
        List<String> files = List.of(log.toFile().list());
        assertThat(files).doesNotContain(".unfinished");
        assertThatThrownBy(() -> description.build().writeTo(scratch.resolve("second")))
                .hasMessageContaining("not empty");
        assertThat(log.toFile().list()).containsExactlyInAnyOrderElementsOf(files);
        assertThat(scratch.toFile().list()).containsExactlyInAnyOrder("first", "log");

        Files.createFile(log.resolve(".unfinished"));
        description.build().writeTo(scratch.resolve("second"));
        assertThat(log.toFile().list()).containsExactlyInAnyOrderElementsOf(files);
    }
}
