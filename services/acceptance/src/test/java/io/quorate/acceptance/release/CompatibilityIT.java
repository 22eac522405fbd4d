package io.quorate.acceptance.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds this build to what each release has left in src/test/releases. With -Dfreeze it first adds its own. */
class CompatibilityIT {
    private static final Path RELEASES = Path.of("src/test/releases").toAbsolutePath();

    @TempDir
    Path scratch;

    @BeforeAll
    static void freeze(@TempDir Path work) throws Exception {
        if (System.getProperty("freeze") == null) {
            return;
        }
        // It fails for a version that is there already, whose files must never change.
        Path release = Files.createDirectory(Files.createDirectories(RELEASES).resolve(Shell.VERSION));
        Api.writeTo(release.resolve("api.jar"));
        Files.write(release.resolve("names.txt"), Surface.names());
        for (Sample sample : Sample.values()) {
            StoredCluster.make(sample, Files.createDirectory(work.resolve(sample.name())));
        }
        try (Shell shell = new Shell(work)) {
            shell.environment.put("release", release.toString());
            shell.run("tar --owner 0 --group 0 --numeric-owner -czf \"$release/clusters.tar.gz\" *");
        }
    }

    static List<Path> releases() throws IOException {
        try (Stream<Path> releases = Files.list(RELEASES)) {
            return releases.sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void itsProgramsStillLinkAndCompile(Path release) throws IOException {
        assertThat(Api.breaks(release.resolve("api.jar"), Api.writeTo(scratch.resolve("api.jar"))))
                .isEmpty();
    }

    @Test
    void aLostClassWouldBeNoticed() throws IOException {
        Path whole = Api.writeTo(scratch.resolve("whole.jar"));
        Path less = Files.copy(whole, scratch.resolve("less.jar"));
        try (FileSystem jar = FileSystems.newFileSystem(less)) {
            Files.delete(jar.getPath("io/quorate/Salvage.class"));
        }
        assertThat(Api.breaks(whole, less)).anyMatch(line -> line.startsWith("io.quorate.Salvage"));
    }

    @ParameterizedTest
    @MethodSource("releases")
    void itsCommandsFlagsSettingsRoutesAndMetricsAreStillThere(Path release) throws IOException {
        assertThat(Surface.names()).containsAll(Files.readAllLines(release.resolve("names.txt")));
    }

    @ParameterizedTest
    @MethodSource("releases")
    void itsDirectoriesAndBackupsOpenWhole(Path release) throws Exception {
        try (Shell shell = new Shell(scratch)) {
            shell.environment.put("release", release.toString());
            for (String name : shell.run("tar -xpzf \"$release/clusters.tar.gz\" && ls")
                    .lines()
                    .toList()) {
                StoredCluster.check(Sample.valueOf(name), scratch.resolve(name), release.endsWith("1.0.0"));
            }
            assertThat(scratch.resolve("KV/restored")).exists();
        }
    }
}
