package io.quorate.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Audit;
import io.quorate.Client;
import io.quorate.ClusterStatus;
import io.quorate.ReplicaStatus;
import io.quorate.Service;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.testkit.LocalCluster;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Four replicas with their threads, sockets and files. */
class SqlClusterTest {
    private static final Duration PATIENT = Duration.ofSeconds(90);

    static void until(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + PATIENT.toNanos();
        while (!condition.getAsBoolean()) {
            assertThat(System.nanoTime() - deadline).as(what).isNegative();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
        }
    }

    @Test
    void transfersStaySerializableThroughALiarALostMasterAWipedReplicaAndARestartOfAll() throws Exception {
        AtomicBoolean lying = new AtomicBoolean();
        AtomicInteger lies = new AtomicInteger();
        AtomicBoolean first = new AtomicBoolean(true);
        Supplier<Service> services =
                () -> first.getAndSet(false) ? LyingSqlService.lyingWhile(lying::get, lies) : new SqlService();
        try (LocalCluster cluster =
                LocalCluster.builder(services).set("checkpoint.period", "100").build()) {
            cluster.ids().forEach(cluster::start);
            Client client = cluster.client().withTimeout(PATIENT);
            client.query(new SqlRequest.Hello().encode());
            ConcurrentTransfers bank = new ConcurrentTransfers(client);
            try (bank) {
                bank.awaitTransfers(15);
                // Replica 0 is the leader and the first master.
                cluster.stop(0);
                bank.awaitTransfers(15);
                wipe(cluster.directory(0).resolve("data"));
                first.set(true);
                cluster.start(0);
                until("the wiped replica votes", () -> votes(cluster, 0));
                bank.awaitTransfers(15);
                cluster.ids().forEach(cluster::stop);
                first.set(true);
                cluster.ids().forEach(cluster::start);
                bank.awaitTransfers(15);
                lying.set(true);
                until("a lie is told and costs its transaction", () -> isMisled(cluster, lies));
                bank.awaitTransfers(15);
            }
            bank.check();
            assertThat(bank.conflicts).hasPositiveValue();
            until("all four take part in an audit", () -> {
                Audit audit = client.audit();
                assertThat(audit.agree()).isTrue();
                return audit.digests().size() == 4;
            });
        }
    }

    @Test
    void aCommitWhoseRepliesComeTooLateIsReportedAsUnknownAndAppliedOnce() throws Exception {
        try (LocalCluster cluster = LocalCluster.builder(SqlService::new).start()) {
            Client client = cluster.client().withTimeout(PATIENT);
            client.query(new SqlRequest.Hello().encode());
            TextConnection auto = new TextConnection(client);
            auto.run("create table t (n int)");
            TextConnection open = new TextConnection(cluster.client()).begin();
            open.run("insert into t values (1)");
            open.connection.setNetworkTimeout(Runnable::run, 1500);
            cluster.stop(2);
            cluster.stop(3);
            String state = open.commit();
            cluster.startAll();
            until("the replicas vote", () -> cluster.ids().stream().allMatch(id -> votes(cluster, id)));
            auto.run("insert into t values (2)");
            assertThat(state).isNotEqualTo("ok");
            assertThat(auto.run("select n from t")).isIn(state.equals("08007") ? List.of("2", "1|2") : List.of("2"));
        }
    }

    @Test
    void aMasterWhoseStatementOutlastsTwoProbesIsKept() throws Exception {
        AtomicInteger speculations = new AtomicInteger();
        CountDownLatch asked = new CountDownLatch(2);
        Supplier<Service> slow = () -> LyingSqlService.lyingWhile(
                () -> speculations.incrementAndGet() == 1 && !await(asked), new AtomicInteger());
        try (LocalCluster cluster = LocalCluster.builder(slow).start()) {
            Client client = cluster.client().withTimeout(PATIENT);
            client.query(new SqlRequest.Hello().encode());
            try (TextConnection caller = new TextConnection(watched(client, asked)).begin()) {
                assertThat(caller.run("select 1")).isEqualTo("1");
                assertThat(asked.getCount()).isZero();
                assertThat(caller.commit()).isEqualTo("ok");
            }
        }
    }

    /** It blocks the thread that executes, as a long statement does. */
    private static boolean await(CountDownLatch latch) {
        try {
            return latch.await(PATIENT.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** Counts the calls for the status. */
    private static Client watched(Client client, CountDownLatch asked) {
        return (Client) Proxy.newProxyInstance(
                Client.class.getClassLoader(), new Class<?>[] {Client.class}, (self, method, arguments) -> {
                    Object result = method.invoke(client, arguments);
                    if (result instanceof ClusterStatus) {
                        asked.countDown();
                    }
                    return result instanceof Client timed ? watched(timed, asked) : result;
                });
    }

    /** A new client prefers the first master, which the tellers may have left. */
    private static boolean isMisled(LocalCluster cluster, AtomicInteger lies) {
        try (Client client = cluster.client();
                TextConnection caller = new TextConnection(client).begin()) {
            if (!caller.attempt("select balance from account where id = 0").equals("1000000")) {
                return false;
            }
            caller.attempt("update account set balance = 1000000 where id = 0");
            assertThat(caller.commit()).isNotEqualTo("ok");
            return lies.get() > 0;
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    private static boolean votes(LocalCluster cluster, int id) {
        return cluster.replica(id).status().state() == ReplicaStatus.State.VOTING;
    }

    private static void wipe(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
