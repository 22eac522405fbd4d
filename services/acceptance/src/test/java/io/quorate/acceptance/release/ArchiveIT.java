package io.quorate.acceptance.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.acceptance.JavaHomes;
import io.quorate.acceptance.manual.LinkChecker;
import io.quorate.scratch.FreePorts;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive, far from the checkout and in a path with spaces. */
class ArchiveIT {
    private static final String NATIVES = ".*\\.(so|dll|dylib|jnilib)";

    @TempDir
    Path scratch;

    private Shell shell;
    private Path home;

    @BeforeEach
    void install() throws IOException, InterruptedException {
        shell = new Shell(scratch.resolve("my programs"));
        home = shell.install();
        shell.environment.put("port", Integer.toString(FreePorts.run(40)));
    }

    @AfterEach
    void stop() throws IOException, InterruptedException {
        shell.close();
    }

    @Test
    void itHoldsOneFolderWhoseLauncherWorksThroughALink() throws IOException, InterruptedException {
        assertThat(shell.run("tar -tzf \"$archive\"").lines())
                .allMatch(name -> name.startsWith("quorate-" + Shell.VERSION + "/"));
        assertThat(home.resolve("bin/quorate.cmd")).content().startsWith("@echo off\r\n");
        Files.createSymbolicLink(scratch.resolve("q"), home.resolve("bin/quorate"));
        assertThat(shell.run("cd .. && ./q --version")).isEqualTo("quorate " + Shell.VERSION + "\n");
        assertThat(shell.run("""
                set +euo pipefail
                source quorate-*/completion/quorate.bash
                COMP_LINE='quorate kv imp' COMP_WORDS=(quorate kv imp) COMP_CWORD=2
                _complete_quorate
                echo "${COMPREPLY[@]}"
                """)).isEqualTo("import\n");
        Shell.Outcome slip = shell.attempt("QUORATE_LOG_MOD=sync quorate init");
        assertThat(slip.exitCode()).isEqualTo(2);
        assertThat(slip.err()).contains("nearest is QUORATE_LOG_MODE");
    }

    @Test
    void itsManualIsWholeAndItNamesTheLicenceOfWhatItBundles() throws IOException {
        LinkChecker links = new LinkChecker();
        try (Stream<Path> files = Files.walk(home)) {
            List<Path> pages =
                    files.filter(file -> file.toString().endsWith(".md")).toList();
            assertThat(pages).contains(home.resolve("README.md"), home.resolve("docs/internals/testing.md"));
            for (Path page : pages) {
                assertThat(links.broken(page)).isEmpty();
            }
        }
        assertThat(home.resolve("THIRD-PARTY.txt"))
                .content()
                .contains("com.h2database:h2", "MPL 2.0", "org.bouncycastle:bcprov", "AmazonCorrettoCryptoProvider")
                .doesNotContain("Unknown license", "junit", "io.quorate");
    }

    @Test
    void itRunsTheDemonstration() throws IOException, InterruptedException {
        Shell.Outcome demo = shell.attempt("quorate demo");
        assertThat(demo.exitCode()).as(demo.err()).isZero();
        assertThat(demo.out() + demo.err()).contains("Nothing was lost").doesNotContain("WARN");
    }

    @Test
    void itRunsYcsbOnTheNewestJavaWithoutAWarning() throws IOException, InterruptedException {
        shell.environment.put("JAVA_HOME", JavaHomes.newest().getValue().toString());
        Shell.Outcome ycsb = shell.attempt("""
                quorate up --replicas 1 --base-port $port --timeout 1m
                quorate ycsb load -P config/ycsb/workloada -p recordcount=50 -threads 4
                quorate ycsb run -P config/ycsb/workloada -p recordcount=50 -p operationcount=50 -p readproportion=1 -p updateproportion=0
                quorate down
                cat cluster/replica-0/replica.log
                """);
        assertThat(ycsb.exitCode()).as(ycsb.err()).isZero();
        assertThat(ycsb.out() + ycsb.err()).contains("[READ], Return=OK, 50").doesNotContain("WARN", "warning");
    }

    @Test
    void itRunsAUsersServiceWithoutTheNativeLibraries() throws IOException, InterruptedException {
        try (FileSystem jar = FileSystems.newFileSystem(home.resolve("lib/quorate.jar"));
                Stream<Path> files = Files.walk(jar.getPath("/"))) {
            for (Path library :
                    files.filter(file -> file.toString().matches(NATIVES)).toList()) {
                Files.delete(library);
            }
        }
        Files.writeString(shell.directory.resolve("Call.java"), """
                public class Call {
                    public static void main(String[] args) {
                        try (var client = io.quorate.Client.connect(java.nio.file.Path.of("cluster/client"))) {
                            System.out.println("count " + new String(client.withTimeout(java.time.Duration.ofMinutes(1)).invoke(new byte[0])));
                        }
                    }
                }
                """);
        String printed = shell.run("""
                library=$(quorate classpath)
                javac -J-XX:TieredStopAtLevel=1 -cp "$library" -d classes Call.java quorate-*/examples/src/main/java/io/quorate/examples/Counter.java
                QUORATE_SERVICE=io.quorate.examples.Counter quorate up --replicas 1 --base-port $port --classpath classes --timeout 1m
                java $JAVA_OPTS -cp "$library:classes" Call
                quorate down
                cat cluster/replica-0/replica.log
                """);
        assertThat(printed).contains("count 1", "listens on").doesNotContain("WARN", "epoll", "BoringSSL");
    }
}
