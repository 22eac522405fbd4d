package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.clients.SingleReplicaCaller;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.random.RevocationScenario;
import io.quorate.testkit.simulation.random.SkipCommandScenario;
import io.quorate.testkit.simulation.service.CallSpec;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Revocations, backups and orders to skip. */
class OperationsScenariosTest extends ScenarioTestBase {
    @ParameterizedTest
    @EnumSource(RevocationScenario.Cut.class)
    void aReplicaThatMissesARevocationStopsServingWhateverALiarTellsIt(RevocationScenario.Cut cut) {
        start(new SimulationSetup().checkpointEvery(4));
        commands(cluster.newClient(), 10);
        cluster.context.orderingLiars.add(2);
        rewriteAt(
                2,
                message -> message instanceof PeerMessage.Pong pong
                        ? new PeerMessage.Pong(pong.nonce(), pong.syncMicros(), 0)
                        : message);
        cluster.network()
                .drop(sent -> sent.from() == 2
                        && sent.to() == 3
                        && (sent.is(TransferMessage.class) || sent.is(PeerMessage.History.class)));

        RevocationScenario drill = new RevocationScenario(cluster);
        drill.run(replica(3), cut);

        // The checker has seen that none of these came too late.
        assertThat(List.of(ReplyMessage.DirectReply.class, ReplyMessage.Answers.class, TransferMessage.Chunk.class))
                .allMatch(kind -> drill.caller().served(replica(3), kind) > 1);
        assertThat(drill.caller().refusals()).isPositive();
        cluster.finish();
    }

    @Test
    void aDirectCallThatTheServiceHoldsIsEndedOnceNoQuorumIsHeard() {
        start(new SimulationSetup());
        SingleReplicaCaller caller = new SingleReplicaCaller(cluster.context, "caller");
        cluster.run(1000);
        caller.call(replica(3), 60_000);
        cluster.run(20_000);
        assertThat(caller.refusals()).isZero();

        cluster.isolate(3);
        cluster.run(12_000);
        assertThat(caller.refusals()).isOne();
        cluster.run(60_000);
        assertThat(caller.served(replica(3), ReplyMessage.DirectReply.class)).isZero();
    }

    @Test
    void directCallsThatEndTogetherDoSoInTheOrderInWhichTheyCame() {
        start(new SimulationSetup());
        SingleReplicaCaller caller = new SingleReplicaCaller(cluster.context, "caller");
        List<ReplyMessage.DirectReply> replies = watch(ReplyMessage.DirectReply.class, sent -> true);
        cluster.run(1000);
        for (int i = 0; i < 10; i++) {
            caller.call(replica(3), 60_000);
        }
        cluster.run(1000);
        cluster.isolate(3);
        cluster.run(12_000);

        assertThat(replies.stream().map(ReplyMessage.DirectReply::id).toList())
                .hasSize(10)
                .isSorted();
    }

    @Test
    void theConnectionsOfOneIdentityDoNotKeepAnotherFromItsBackup() {
        start(new SimulationSetup());
        succeeds(cluster.newClient().call(CallSpec.of(RequestKind.CHECKPOINT)));
        List<SingleReplicaCaller> crowd = Stream.generate(() -> new SingleReplicaCaller(cluster.context, "greedy"))
                .limit(64)
                .toList();
        SingleReplicaCaller other = new SingleReplicaCaller(cluster.context, "modest");
        cluster.run(1000);

        crowd.forEach(connection -> connection.fetch(replica(3)));
        cluster.run(1000);
        other.fetch(replica(3));
        cluster.run(1000);

        assertThat(crowd).allMatch(connection -> connection.served(replica(3), TransferMessage.Chunk.class) == 1);
        assertThat(other.served(replica(3), TransferMessage.Chunk.class)).isOne();
    }

    @Test
    void everyReplicaSendsTheBackupThatItDescribed() {
        start(new SimulationSetup().stateBytes(600_000));
        succeeds(cluster.newClient().call(CallSpec.of(RequestKind.CHECKPOINT)));
        cluster.await("each replica has sent it", () -> cluster.context.backups == 4);
        cluster.finish();
    }

    @Test
    void aBackupHoldsNoResultThatAClientHasLeftUnacknowledged() {
        start(new SimulationSetup());
        List<ReplyMessage.AuditReport> reports = watch(ReplyMessage.AuditReport.class, sent -> true);
        SimulatedClient asker = cluster.newClient();
        succeeds(cluster.newClient().call(CallSpec.COMMAND.sized(0, 200_000)));
        cluster.run(500);
        succeeds(asker.call(CallSpec.of(RequestKind.CHECKPOINT)));
        cluster.await("each replica has sent it", () -> cluster.context.backups == 4);

        assertThat(reports).hasSize(4).allMatch(report -> report.bytes() < 100_000);
        cluster.finish();
    }

    @Test
    void aRestartDoesNotWriteTheBackupsThatItReplays() {
        start(new SimulationSetup().checkpointEvery(1000));
        succeeds(cluster.newClient().call(CallSpec.of(RequestKind.CHECKPOINT)));
        cluster.await("each replica has sent it", () -> cluster.context.backups == 4);
        cluster.run(1000);
        replica(3).kill();
        replica(3).start();
        SingleReplicaCaller caller = new SingleReplicaCaller(cluster.context, "caller");
        cluster.run(5000);
        caller.fetch(replica(2));
        caller.fetch(replica(3));
        caller.call(replica(3), 0);
        cluster.run(1000);

        assertThat(caller.served(replica(2), TransferMessage.Chunk.class)).isOne();
        assertThat(caller.served(replica(3), ReplyMessage.DirectReply.class)).isOne();
        assertThat(caller.served(replica(3), TransferMessage.Chunk.class)).isZero();
        cluster.finish();
    }

    @Test
    void aBackupThatDoesNotFitOnTheDiskStopsNoReplica() {
        start(new SimulationSetup().stateBytes(500_000));
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        cluster.run(500);
        replica(1).fillDisk(250_000);

        succeeds(client.call(CallSpec.of(RequestKind.CHECKPOINT)));
        cluster.await("the others have sent it", () -> cluster.context.backups == 3);
        commands(client, 3);
        cluster.run(1000);

        assertThat(replica(1).isRunning()).isTrue();
        assertThat(cluster.context.newestBackups).containsOnlyKeys(0, 2, 3);
        cluster.finish();
    }

    @Test
    void aQuietClusterThatIsOftenBackedUpCheckpointsSoThatARestartReplaysFewBackups() {
        start(new SimulationSetup());
        SimulatedClient client = cluster.newClient();
        for (int backup = 0; backup < 13; backup++) {
            succeeds(client.call(CallSpec.of(RequestKind.CHECKPOINT)));
            cluster.run(2000);
            if (backup >= 6) {
                assertThat(cluster.replicas().stream()
                                .map(replica -> replica.status().checkpoint()))
                        .as("each has one, and no two paused together")
                        .doesNotContain(0L)
                        .doesNotHaveDuplicates();
            }
        }
        cluster.finish();
    }

    @Test
    void aClusterGoesOnAlikeAfterASkippedCommand() {
        start(new SimulationSetup().executesEarly());
        commands(cluster.newClient(), 3);
        new SkipCommandScenario(cluster).run();
        assertThat(cluster.context.skipped).containsExactly(4L);
        cluster.finish();
    }
}
