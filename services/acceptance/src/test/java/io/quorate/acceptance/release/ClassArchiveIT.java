package io.quorate.acceptance.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.quorate.scratch.FreePorts;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive of the JVM's classes that the launcher keeps in the user's cache. */
class ClassArchiveIT {
    private static final String NOTICE = "Making later starts quicker";

    /** Stands in for Java. It notes each rehearsal, which fails if there is a file {@code fails}, and prints the flags of any other run. */
    private static final String MOCK_JAVA = """
            mkdir -p mock/bin
            cat > mock/bin/java <<'END'
            #!/usr/bin/env bash
            for word; do
              if [[ $word == -XX:ArchiveClassesAtExit=* ]]; then
                echo rehearsal >> rehearsals
                echo classes > "${word#*=}"
                test ! -e fails
                exit
              fi
            done
            echo "$@"
            END
            chmod +x mock/bin/java
            export JAVA_HOME=$PWD/mock
            : > rehearsals
            """;

    @TempDir
    Path scratch;

    private Shell shell;

    @BeforeEach
    void install() throws IOException, InterruptedException {
        shell = new Shell(scratch);
        shell.install();
        shell.environment.put("HOME", scratch.toString());
        shell.environment.put("XDG_CACHE_HOME", "");
        shell.environment.put("port", Integer.toString(FreePorts.run(10)));
    }

    @AfterEach
    void stop() throws IOException, InterruptedException {
        shell.close();
    }

    @Test
    void theFirstUpMakesItApartFromTheUsersClusterAndADamagedOneOnlyCostsTime() throws Exception {
        Shell.Outcome first = shell.attempt("""
                touch before
                export quorate_log_dir=$PWD/logs REPLICA_JAVA_OPTS=-Xlog:class+load:file=loaded
                quorate up --replicas 1 --base-port $port --timeout 1m >/dev/null
                quorate kv put key kept >/dev/null
                quorate down >/dev/null
                grep -o 'io.quorate.Replica source: shared' loaded
                find .cache/quorate -perm /077
                find quorate-* -cnewer before
                """);
        assertThat(first.exitCode()).as(first.err()).isZero();
        assertThat(first.err()).contains(NOTICE).doesNotContain("failed");
        assertThat(first.out()).isEqualTo("io.quorate.Replica source: shared\n");

        Shell.Outcome second = shell.attempt("""
                chmod u+w .cache/quorate/*/classes.jsa
                dd if=/dev/zero of="$(echo .cache/quorate/*/classes.jsa)" bs=1048576 seek=1 count=8 conv=notrunc 2>/dev/null
                QUORATE_LOG_DIR=$PWD/logs quorate up --timeout 1m >/dev/null
                quorate kv get key
                """);
        assertThat(second.out()).as(second.err()).isEqualTo("kept\n");
        assertThat(second.err()).doesNotContain(NOTICE);
    }

    @Test
    void eachJarHasItsOwnAndOnlyTheNewestThreeStay() throws Exception {
        assertThat(shell.run(MOCK_JAVA + """
                        for _ in 1 2 3 4 5; do
                          echo >> quorate-*/lib/quorate.jar
                          quorate up > first
                          quorate up > second
                          grep -q SharedArchiveFile first
                          cmp first second
                        done
                        grep -c . rehearsals
                        ls .cache/quorate | grep -c .
                        """)).isEqualTo("5\n3\n");
    }

    @Test
    void oneThatWasCutShortIsNotUsedAndUpMakesItAgain() throws Exception {
        assertThat(shell.run(MOCK_JAVA + """
                        uses() { quorate "$1" | grep -c SharedArchiveFile || true; }
                        uses up
                        echo cla > .cache/quorate/*/classes.jsa
                        uses down
                        uses up
                        """)).isEqualTo("1\n0\n1\n");
    }

    @Test
    void aFailedRehearsalIsNeitherUsedNorRepeated() throws Exception {
        Shell.Outcome outcome = shell.attempt(MOCK_JAVA + """
                touch fails
                quorate up
                rm fails
                quorate up
                cat rehearsals
                """);
        assertThat(outcome.exitCode()).as(outcome.err()).isZero();
        assertThat(outcome.err()).containsOnlyOnce("failure.log");
        assertThat(outcome.out()).endsWith("Main up\nrehearsal\n").doesNotContain("SharedArchiveFile");
    }

    @Test
    void noneIsMadeForOtherCommandsOrWhereTheUserHasNoCacheOrChoseOtherwise() throws Exception {
        assertThat(shell.run(MOCK_JAVA + """
                        quorate kv get up
                        quorate --help up
                        JAVA_OPTS=-Xshare:auto quorate up
                        HOME=$PWD/missing quorate up
                        env -u HOME quorate up
                        XDG_CACHE_HOME=$PWD/rehearsals quorate up
                        XDG_CACHE_HOME=$PWD/a:b quorate up
                        """).lines()).hasSize(7).noneMatch(line -> line.contains("SharedArchiveFile"));
        assertThat(scratch.resolve("rehearsals")).isEmptyFile();
    }

    @Test
    void anotherUsersCacheIsNotRead() throws Exception {
        assumeTrue(shell.run("id -u").equals("0\n"), "Only root can give a file away.");
        assertThat(shell.run(MOCK_JAVA + """
                        uses() { quorate up | grep -c SharedArchiveFile || true; }
                        uses
                        for theirs in . .cache .cache/quorate .cache/quorate/*; do
                          chown 65534 "$theirs"
                          uses
                          chown 0 "$theirs"
                        done
                        """)).isEqualTo("1\n0\n0\n0\n0\n");
    }
}
