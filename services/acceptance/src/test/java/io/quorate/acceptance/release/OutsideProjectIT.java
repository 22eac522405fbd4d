package io.quorate.acceptance.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.quorate.scratch.FreePorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A project that knows only the coordinates in the manual. */
class OutsideProjectIT {
    @TempDir
    Path scratch;

    @Test
    void itRunsTheExampleOfTheReadmeOnTheClassPathAndTheModulePath() throws IOException, InterruptedException {
        try (Shell shell = new Shell(scratch.resolve("project"))) {
            Files.writeString(
                    shell.directory.resolve("pom.xml"),
                    resource("pom.xml")
                            .replace(
                                    "<!-- manual -->",
                                    Shell.blocks("docs/start/installing.md", "## The library", "xml")
                                            .get(0)));
            Path sources = Files.createDirectories(shell.directory.resolve("src/main/java/outside"));
            Files.writeString(
                    sources.resolveSibling("module-info.java"), "module outside { requires io.quorate.durability; }");
            Files.writeString(
                    sources.resolve("Main.java"),
                    resource("Main.txt")
                            .replace(
                                    "// README",
                                    Shell.blocks("README.md", "# Quorate", "java")
                                            .get(0)));
            Files.writeString(
                    sources.resolve("Counter.java"),
                    Files.readString(Shell.CHECKOUT.resolve("examples/src/main/java/io/quorate/examples/Counter.java"))
                            .replace("io.quorate.examples", "outside"));
            shell.environment.put("maven", System.getProperty("quorate.maven"));
            shell.environment.put("repository", repository().toString());
            shell.environment.put("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");

            String printed = shell.run("\"$maven/bin/mvn\" -B -q \"-Dmaven.repo.local=$repository\" -Dport="
                    + FreePorts.next() + " process-classes");

            assertThat(printed).contains("null counts 1", "outside counts 2");
        }
    }

    @Test
    void everyLibraryIsListedAndHasItsSourcesAndJavadoc() throws IOException {
        try (Stream<Path> descriptors =
                Files.find(Shell.CHECKOUT, 6, (path, attributes) -> path.endsWith("src/main/java/module-info.java"))) {
            assertThat(descriptors)
                    .containsExactlyInAnyOrderElementsOf(PublishedLibrary.all().stream()
                            .map(library -> library.folder().resolve("src/main/java/module-info.java"))
                            .toList());
        }
        assumeTrue(System.getProperty("quick") == null, "-Dquick leaves those jars out");
        for (PublishedLibrary library : PublishedLibrary.all()) {
            try (ZipFile sources = new ZipFile(library.jar("-sources").toFile())) {
                assertThat(sources.getEntry("module-info.java")).isNotNull();
            }
            for (String exported : library.api()) {
                try (ZipFile javadoc = new ZipFile(library.jar("-javadoc").toFile())) {
                    assertThat(javadoc.stream())
                            .anyMatch(page ->
                                    page.getName().endsWith(exported.replace('.', '/') + "/package-summary.html"));
                }
            }
        }
    }

    /** The user's repository by links, but with this build's artifacts where {@code mvn install} would put them. */
    private Path repository() throws IOException {
        Path repository = scratch.resolve("repository");
        Path users = Path.of(System.getProperty("quorate.repository"));
        link(users, repository, "io");
        link(users.resolve("io"), repository.resolve("io"), "quorate");
        install(repository, "parent", ".pom", Shell.CHECKOUT.resolve("pom.xml"));
        install(repository, "bom", ".pom", Shell.CHECKOUT.resolve("services/bom/pom.xml"));
        for (PublishedLibrary library : PublishedLibrary.all()) {
            install(repository, library.name(), ".pom", library.folder().resolve("pom.xml"));
            install(repository, library.name(), ".jar", library.jar(""));
        }
        return repository;
    }

    private static void link(Path from, Path to, String except) throws IOException {
        Files.createDirectories(to);
        try (Stream<Path> children = Files.list(from)) {
            for (Path child : children.filter(path -> !path.endsWith(except)).toList()) {
                Files.createSymbolicLink(to.resolve(child.getFileName()), child);
            }
        }
    }

    private static void install(Path repository, String name, String extension, Path file) throws IOException {
        Path folder = Files.createDirectories(repository.resolve("io/quorate/quorate-" + name + "/" + Shell.VERSION));
        Files.copy(file, folder.resolve("quorate-" + name + "-" + Shell.VERSION + extension));
    }

    private static String resource(String name) throws IOException {
        return Files.readString(Path.of("src/test/outside", name));
    }
}
