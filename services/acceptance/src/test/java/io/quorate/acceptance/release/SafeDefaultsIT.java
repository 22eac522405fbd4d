package io.quorate.acceptance.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.scratch.FreePorts;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher and real processes, with default settings and a careless umask. */
class SafeDefaultsIT {
    /** {@code soon} repeats a command until it succeeds. {@code gone} is true of a process that has ended. */
    private static final String PRELUDE = """
            umask 022
            soon() { for _ in $(seq 600); do "$@" && return; sleep 0.1; done; echo "never: $*" >&2; return 1; }
            gone() { ! grep -qs '^State:\\s*[^Z[:space:]]' "/proc/$1/status"; }
            exits() { local want=$1 got=0; shift; "$@" || got=$?; [[ $got == "$want" ]] || { echo "$*: $got" >&2; return 1; }; }
            one() { quorate up --replicas 1 --base-port "$port" --timeout 1m "$@" >/dev/null; }
            """;

    @TempDir
    Path scratch;

    private Shell shell;

    @BeforeEach
    void install() throws IOException, InterruptedException {
        shell = new Shell(scratch);
        shell.install();
        shell.environment.put("port", Integer.toString(FreePorts.run(60)));
    }

    @AfterEach
    void stop() throws Exception {
        shell.close();
    }

    private String run(String script) throws IOException, InterruptedException {
        return shell.run(PRELUDE + script);
    }

    @Test
    void everyFileIsPrivateAndOldOnesBecomeSoAlsoInFreshVolumes() throws Exception {
        assertThat(run("""
                mkdir -p -m 700 cluster/lost+found restored/lost+found
                one --service sql --set sql.dialect=portable --set "sql.url=jdbc:hsqldb:file:$PWD/database/rows"
                quorate sql -e 'CREATE TABLE t (n INT)' >/dev/null
                quorate client add ada >/dev/null
                quorate backup monday >/dev/null
                quorate restore monday --cluster restored --set sql.dialect=portable >/dev/null
                find cluster/* restored/* database monday -perm /077

                quorate down >/dev/null
                chmod -R go+rX cluster database
                chmod 600 cluster/*/credentials.pem cluster/clients/*/credentials.pem
                quorate up --timeout 1m >/dev/null
                find cluster/{admin,client,clients/*,replica-*} database -perm /077
                """)).isEmpty();
    }

    @Test
    void theFilesOfOthersKeepTheirPermissions() throws Exception {
        assertThat(run("""
                mkdir shared
                one --set "log.dir=$PWD/shared"
                quorate down >/dev/null
                echo theirs > shared/notes
                chmod -R go+rX shared
                quorate up --timeout 1m >/dev/null
                find shared -perm /077
                """)).isEqualTo("shared\nshared/notes\n");
    }

    @Test
    void aDatabaseIsRefusedWhereItsFilesCannotBeFoundAndMadePrivate() throws Exception {
        run("""
                mkdir -m 311 database
                trap 'chmod 700 database' EXIT
                quorate init --replicas 1 --base-port $port --service sql --set sql.dialect=portable \\
                  --set "sql.url=jdbc:hsqldb:file:$PWD/database/rows"
                # Root would list it all the same.
                [[ $EUID != 0 ]] || unprivileged='setpriv --bounding-set -dac_override,-dac_read_search'
                exits 3 ${unprivileged-} quorate up --timeout 1m 2>said
                quorate down
                grep -q 'database cannot be used' said
                test ! -e database/rows.properties
                """);
    }

    @Test
    void replicasThatHaveDecidedNothingAreNotRestoredWithoutRights() throws Exception {
        run("""
                quorate init --base-port $port
                quorate up 0 --timeout 5s || true
                quorate down
                exits 2 quorate restore cluster/replica-0 --cluster restored 2>said
                cat said >&2
                grep -q 'decided nothing' said
                """);
    }

    @Test
    void oldKeysAndAFallToNoToleranceAreRefused() throws Exception {
        run("""
                quorate up --base-port $port --timeout 1m
                exits 4 quorate member remove 3 2>said
                grep -q -e --allow-f-zero said

                quorate keys old.pem > old.pub
                quorate member add 4 --public-keys old.pub
                quorate member remove 4
                exits 4 quorate member add 5 --public-keys old.pub 2>said
                grep -q 'has had it' said
                exits 4 quorate member replace 3 --public-keys old.pub

                quorate member remove 3 --allow-f-zero --json | grep -q '"f":0'
                """);
    }

    @Test
    void aProgramUnderALockGetsItsCallersEnvironmentAndOnlyReplicasGetTheirOptions() throws Exception {
        assertThat(run("""
                REPLICA_JAVA_OPTS="-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:$((port + 5))" one
                tr '\\0' '\\n' < /proc/$(cat cluster/replica-0/replica.pid)/cmdline | grep -q jdwp

                export home=mine java=mine flags=mine
                greet() { echo hello; }
                export -f greet
                show() { "$@" env | grep -v '^\\(_\\|SHLVL\\|QUORATE_FENCING_TOKEN\\)=' | sort; "$@" sh -c umask; }
                for setting in LC_ALL=C LC_ALL= '-u LC_ALL LANG=C'; do
                  diff <(show env $setting) <(show env $setting quorate kv lock x --)
                done
                exits 2 quorate kv lock x -- ./missing
                exits 7 quorate kv lock x -- sh -c 'exit 7'
                mkdir tools && printf '#!/bin/sh\\nexit 8\\n' > tools/mine && chmod +x tools/mine
                PATH=tools:$PATH exits 8 quorate kv lock x -- mine

                quorate kv put title $'\\e[2J' >/dev/null
                if command -v script >/dev/null && script --version 2>&1 | grep -q util-linux; then
                  script -qec 'quorate kv get title </dev/null' /dev/null </dev/null >shown
                  grep -q 2J shown
                  exits 1 grep -q $'\\e' shown
                fi
                echo typed | quorate kv lock x -- cat
                """)).isEqualTo("typed\n");
    }

    @Test
    void onlyAReplicaWithAnEmbeddedSqlEngineGetsTheCollectorWithShortPausesUnlessItsUserChoseAnother()
            throws Exception {
        assertThat(run("""
                unset JAVA_OPTS
                flags() { tr '\\0' '\\n' < /proc/$(cat cluster/replica-0/replica.pid)/cmdline | grep 'Use.*GC\\|NewSize\\|Xm' | xargs; }
                one
                flags
                quorate down >/dev/null && rm -r cluster

                one --service sql
                flags
                quorate down >/dev/null

                grep -v '^service *=' cluster/replica-0/quorate.properties > others
                printf '\\xef\\xbb\\xbf service : SQL\\r\\n' | cat - others > cluster/replica-0/quorate.properties
                REPLICA_JAVA_OPTS=-Xmx1g quorate up --timeout 1m >/dev/null
                flags
                quorate down >/dev/null

                REPLICA_JAVA_OPTS=-XX:+UseSerialGC quorate up --timeout 1m >/dev/null
                flags

                mkdir -p echoing/bin && ln -s "$(type -P echo)" echoing/bin/java
                collector() { JAVA_HOME=$PWD/echoing quorate replica cluster/replica-0 | grep -o 'Use[[:alnum:]]*GC'; }
                echo 'sql.url = jdbc:postgresql://127.0.0.1/quorate' >> cluster/replica-0/quorate.properties
                collector
                QUORATE_SQL_URL=jdbc:hsqldb:mem:rows collector
                """)).isEqualTo("""
                -XX:+UseParallelGC -Xmx4g -Xmn192m
                -XX:+UseG1GC -XX:NewSize=8m -XX:MaxNewSize=32m -Xmx4g
                -XX:+UseG1GC -XX:NewSize=8m -XX:MaxNewSize=32m -Xmx1g
                -Xmx4g -Xmn192m -XX:+UseSerialGC
                UseParallelGC
                UseG1GC
                """);
    }

    /** Its child is in a subshell and a group of its own, notes SIGTERM and carries on. */
    private static final String STUBBORN = """
            cat > child <<'END'
            trap 'echo asked > term' TERM
            echo $$ > pid
            for _ in $(seq 900); do sleep 0.1; done
            END
            hold() { rm -f pid term; exec quorate kv lock x --ttl 4s --timeout 1m -- bash -c "(timeout 100 bash child &); $1"; }
            next() { quorate kv lock x --timeout 1m -- bash -c "$(declare -f gone); gone $(cat pid) && test -s term"; }
            one
            """;

    @Test
    void allThatAProgramStartedEndsBeforeTheNextHolderBegins() throws Exception {
        run(STUBBORN + """
                for signal in KILL TERM STOP; do
                  hold 'sleep 100' & holder=$!
                  soon test -s pid
                  kill -$signal $holder
                  next
                  if [[ $signal == STOP ]]; then kill -CONT $holder; exits 3 wait $holder; else wait $holder || true; fi
                  rm pid
                done

                (hold 'until test -s pid; do sleep 0.1; done')
                next
                """);
    }

    @Test
    void aProgramThatKillsItsCommandAsItsFirstActEndsToo() throws Exception {
        run("""
                one
                for _ in 1 2 3 4; do
                  exits 137 quorate kv lock x --ttl 2s --timeout 1m -- sh -c 'echo $$ > pid; kill -9 $PPID; exec sleep 100'
                  soon gone $(cat pid)
                done
                """);
    }

    @Test
    void aProgramWhoseLockIsTakenAwayEndsWithItsChildren() throws Exception {
        run(STUBBORN + """
                hold 'sleep 100' & holder=$!
                soon test -s pid
                quorate kv delete --prefix x/
                exits 3 wait $holder
                gone $(cat pid) && test -s term
                """);
    }

    @Test
    void aKilledTakerGetsNothingAndABorrowedTupleGoesOnlyWhenItsWorkIsDone() throws Exception {
        assertThat(run("""
                one --service tuples
                waiting() { quorate tuple space list | grep -q 'waiters 1'; }
                quorate tuple in '["job", null]' --wait 1h & taker=$!
                soon waiting
                kill -9 $taker
                sleep 12
                quorate tuple out '["job", 1]'

                exits 5 quorate tuple borrow '["job", null]' -- sh -c 'exit 5'
                quorate tuple borrow '["job", null]' -- sh -c 'kill $PPID; exec sleep 100' 2>said || true
                exits 1 grep -q 'took nothing' said
                quorate tuple borrow '["job", null]' --lease 2s -- sh -c 'echo $$ > pid; sleep 100' & borrower=$!
                soon test -s pid
                kill -9 $borrower
                quorate tuple borrow '["job", null]' --wait 1m -- bash -c "$(declare -f gone); gone $(cat pid) && cat"
                quorate tuple count '["job", null]'
                """)).isEqualTo("[\"job\",1]\n0\n");
    }
}
