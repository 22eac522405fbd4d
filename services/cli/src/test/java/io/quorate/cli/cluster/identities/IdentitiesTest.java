package io.quorate.cli.cluster.identities;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.Command;
import io.quorate.DeniedException;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.benchmarks.EchoService;
import io.quorate.cli.Run;
import io.quorate.cli.io.ShellWords;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.KeyValueStore;
import io.quorate.sql.SqlService;
import io.quorate.testkit.LocalCluster;
import io.quorate.tuples.Pattern;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import io.quorate.tuples.Wait;
import io.quorate.tuples.service.TupleSpaceService;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code client add} gives in each bundled service, and what becomes of an identity's connections. */
class IdentitiesTest {
    @TempDir
    Path scratch;

    private LocalCluster cluster;

    private void start(Supplier<Service> services) {
        cluster = LocalCluster.builder(services)
                .replicas(1)
                .directory(scratch.resolve("cluster"))
                .start();
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    private Run run(String line) {
        List<String> words =
                new ArrayList<>(List.of("--cluster", cluster.directory().toString(), "--timeout", "60s"));
        words.addAll(ShellWords.split(line));
        return Run.of(words.toArray(String[]::new));
    }

    /** @param lines reads and writes, in the service's own words */
    private void aNewIdentityHasNothingAndAllIsAll(String resetOthers, String... lines) {
        assertThat(run("client add first").succeeds().out()).contains("may do nothing");
        run(resetOthers).succeeds();
        assertThat(run("client add intern").succeeds().out()).contains("may do nothing");
        assertThat(run("client add boss --all").succeeds().out()).contains("every right");
        for (String line : lines) {
            run(line + " --as intern").fails(4, "quorate:");
            run(line + " --as boss").succeeds();
        }
        run("backup " + scratch.resolve("backup") + " --as intern").fails(4, "quorate:");
        run("backup " + scratch.resolve("backup") + " --as boss").succeeds();
    }

    @Test
    void inTheStore() {
        start(KeyValueStore::new);
        // Before any command, and with an identity that was never added.
        assertThatThrownBy(
                        () -> new KeyValueClient(cluster.client("early").withTimeout(Duration.ofMinutes(1))).get("a"))
                .isInstanceOf(DeniedException.class);
        aNewIdentityHasNothingAndAllIsAll(
                "kv access reset *", "kv put a 1", "kv get a", "kv status", "kv lease grant 1s");

        run("client add billing --write").fails(2, "prefix");
        run("client add --write billing").fails(2, "NAME", "before the options");
        run("kv get a --as billing").fails(2, "quorate client add");
        run("kv lock a ls -l").fails(2, "put -- before");
        assertThat(cluster.directory().resolve("clients/billing")).doesNotExist();
        assertThat(run("client add billing --write billing/ --read a --json")
                        .succeeds()
                        .json()
                        .get("access")
                        .toString())
                .isEqualTo("{\"read\":[\"a\"],\"write\":[\"billing/\"]}");
        run("kv put billing/x 1 --as billing").succeeds();
        run("kv put a 2 --as billing").fails(4, "quorate:");

        run("client revoke billing").succeeds();
        assertThat(run("client add billing").succeeds().out()).contains("had already", "write 'billing/'");
    }

    @Test
    void inTheTupleSpace() throws Exception {
        start(TupleSpaceService::new);
        run("client add eve --read a/b").fails(2, "'a/b' cannot be the name of a space");
        aNewIdentityHasNothingAndAllIsAll(
                "tuple access reset *",
                "tuple out [1]",
                "tuple rdp [1]",
                "tuple in [1]",
                "tuple space create jobs",
                "tuple space list");

        run("client add worker --write jobs --read default").succeeds();
        run("tuple out [2]").succeeds();
        run("tuple rdp [2] --as worker").succeeds();
        run("tuple inp [2] --as worker").fails(4, "may not change");
        run("tuple space create secret").succeeds();
        assertThat(run("tuple space list --as worker").out()).contains("jobs").doesNotContain("secret");
        run("backup " + scratch.resolve("other") + " --as worker").fails(4, "quorate:");

        try (Client worker = Client.connect(cluster.directory().resolve("clients/worker"))) {
            TupleSpace jobs = new TupleSpace(worker.withTimeout(Duration.ofMinutes(1)), "jobs");
            Wait<Optional<Tuple>> wait = jobs.submitIn(Pattern.of("job"), Duration.ofHours(1));
            jobs.out(Tuple.of("behind the wait"));
            assertThat(run("tuple access set worker --read jobs").succeeds().out())
                    .contains("worker\tread jobs", "*\tnone");
            assertThatThrownBy(wait.result()::join).hasCauseInstanceOf(DeniedException.class);
        }

        // A change of one rule must not open the space.
        run("tuple space configure secret --inserters client").succeeds();
        run("tuple space configure secret --max-bytes 100000").succeeds();
        run("tuple out [3] --space secret --as boss").fails(4, "may not insert");
        run("tuple space configure secret --reset").succeeds();
        run("tuple out [3] --space secret --as boss").succeeds();
    }

    @Test
    void inSql() throws SQLException {
        start(SqlService::new);
        aNewIdentityHasNothingAndAllIsAll(
                "sql access * --reset",
                "sql -e 'CREATE TABLE t (n INT)'",
                "sql -e 'INSERT INTO t VALUES (1)'",
                "sql -e 'SELECT * FROM t'");
        run("client add reader --read t").fails(2, "take no value");
        run("client add reader --read").succeeds();
        run("sql -e 'DELETE FROM t' --as reader").fails(4, "quorate:");

        String url = "jdbc:quorate:" + cluster.directory().resolve("clients/reader");
        try (Connection old = DriverManager.getConnection(url)) {
            run("client revoke reader").succeeds();
            run("client add reader").succeeds();
            try (Connection fresh = DriverManager.getConnection(url);
                    Statement statement = fresh.createStatement()) {
                assertThat(statement.executeQuery("SELECT * FROM t").next()).isTrue();
            }
            assertThat(old.isValid(60)).isFalse();
        }
    }

    private static final class Stateless implements Service {
        @Override
        public byte[] execute(Command command) {
            return command.payload();
        }

        @Override
        public byte[] query(Query query) {
            return query.payload();
        }

        @Override
        public void snapshot(OutputStream out) {}

        @Override
        public void restore(InputStream in) {}
    }

    @Test
    void inAServiceOfTheUsersOwnNothingIsSentAndOnlyTheAdministratorBacksUp() {
        start(Stateless::new);
        run("client add reader --read a").fails(2, "service of its own");
        assertThat(run("client add boss --all").succeeds().out()).contains("decides by itself");
        run("backup " + scratch.resolve("backup") + " --as boss").fails(4, "--admin");
        run("backup " + scratch.resolve("backup")).fails(4, "--admin");
        run("backup " + scratch.resolve("backup") + " --admin").succeeds();
    }

    @Test
    void anOpenConnectionEndsWithItsCertificate() throws InterruptedException {
        start(EchoService::new);
        try (Administrator administrator = Client.builder()
                        .directory(cluster.directory().resolve("admin"))
                        .set("certificate.lifetime", "4s")
                        .timeout(Duration.ofMinutes(1))
                        .administer();
                Client client = Client.builder()
                        .credentials(administrator.addClient("brief"))
                        .timeout(Duration.ofDays(1))
                        .connect()) {
            assertThatThrownBy(() -> {
                        for (int i = 0; i < 600; i++) {
                            client.query(new byte[0]);
                            Thread.sleep(100);
                        }
                    })
                    .isInstanceOf(DeniedException.class)
                    .hasMessageContaining("expired");
        }
    }

    @Test
    void theCredentialsOfAnotherClusterAreToldAtOnce() {
        start(EchoService::new);
        Cluster other =
                Cluster.builder().replica(0, "127.0.0.1", cluster.port(0)).build();
        try (Client client = Client.builder()
                .credentials(other.client("ada"))
                .timeout(Duration.ofDays(1))
                .connect()) {
            assertThatThrownBy(() -> client.invoke(new byte[0]))
                    .isInstanceOf(DeniedException.class)
                    .hasMessageContaining("another cluster");
        }
    }
}
