package io.quorate.execution.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Command;
import io.quorate.FaultModel;
import io.quorate.codec.MalformedException;
import io.quorate.execution.service.ParkedCommand;
import io.quorate.execution.service.ParkedCommands;
import io.quorate.ledger.Ledger;
import io.quorate.message.RequestResult;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.vote.ClusterFixture;
import io.quorate.storage.Checkpoint;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The two formats of a state. */
class LibraryStateTest {
    private static final long YEAR_MILLIS = 365 * 86_400_000L;

    /** Sets a timer and parks, at each command. */
    private static final class Sleeper extends StatelessService {
        @Override
        public byte[] execute(Command command) {
            command.setTimer(command.park(), command.time().plusMillis(2 * YEAR_MILLIS));
            return new byte[0];
        }
    }

    private final ClusterFixture cluster = new ClusterFixture(FaultModel.BYZANTINE, 4, 1);
    private final ReplicatedStateMachine machine = newMachine();

    private ReplicatedStateMachine newMachine() {
        return new ReplicatedStateMachine(new Sleeper(), cluster.genesis, Set.of(), () -> false);
    }

    private void replay(Bundle... bundles) throws IOException {
        machine.replay(cluster.decision(cluster.batch(machine.ledger(), 0, bundles)));
    }

    private void openSleepAndAudit() throws IOException {
        replay(cluster.open("ada"));
        SessionId session =
                machine.ledger().sessionClaimedBy(cluster.open("ada").claim()).id();
        List<ClientRequest> requests = List.of(
                new ClientRequest(RequestKind.COMMAND, new byte[1]), new ClientRequest(RequestKind.AUDIT, new byte[0]));
        cluster.now += 3_600_000;
        replay(RequestBundle.of(cluster.genesis.id(), cluster.clientKey, session, 0, 0, false, requests));
    }

    @Test
    void aLogWithoutAnnouncementsGivesTheStateThatRelease1Gave() throws IOException {
        openSleepAndAudit();

        // The digest is from a run of this log by release 1.0.0.
        assertThat(machine.save(OutputStream.nullOutputStream()).digest().toHex())
                .isEqualTo("96de3c8e9bcb874e1a900eb1745969d46c2bba9ff29148ddf20111ea873764b9");
    }

    private byte[] stateAfterAJump() throws IOException {
        replay(cluster.announcements(1L << 30));
        cluster.now += YEAR_MILLIS;
        openSleepAndAudit();
        cluster.now -= YEAR_MILLIS;
        replay();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        machine.save(bytes);
        return bytes.toByteArray();
    }

    @Test
    void aCheckpointKeepsTheHeapsAndTheClock() throws IOException, MalformedException {
        byte[] state = stateAfterAJump();
        Checkpoint checkpoint = machine.save(OutputStream.nullOutputStream());
        ReplicatedStateMachine restored = newMachine();

        restored.restore(new ByteArrayInputStream(state), checkpoint);

        assertThat(restored.ledger().agreedHeap())
                .isNotNull()
                .isEqualTo(machine.ledger().agreedHeap());
        assertThat(restored.ledger().clock().leadMillis()).isEqualTo(YEAR_MILLIS);
        assertThat(restored.save(OutputStream.nullOutputStream()).digest()).isEqualTo(checkpoint.digest());
    }

    @Test
    void aBackupKeepsTheCommandsThatWaitAndLeavesOutThoseThatAreAnswered() throws IOException, MalformedException {
        replay(cluster.announcements(1L << 30));
        openSleepAndAudit();
        assertThat(parkedInABackup()).isOne();

        ParkedCommands parkedCommands = machine.timersAndParked().parkedCommands;
        ParkedCommand command = parkedCommands
                .of(parkedCommands.origins().get(0).number())
                .iterator()
                .next();
        parkedCommands.answer(command, new RequestResult(RequestResult.Outcome.OK, new byte[100_000]), 3);
        assertThat(parkedInABackup()).isZero();
        assertThat(machine.save(OutputStream.nullOutputStream()).bytes()).isGreaterThan(100_000);
    }

    private int parkedInABackup() throws IOException, MalformedException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        machine.saveBackup(bytes);
        return LibraryState.read(new ByteArrayInputStream(bytes.toByteArray()))
                .timersAndParked
                .parkedCommands
                .count();
    }

    @Test
    void aRestoredClusterKeepsTheClockAndAgreesOnItsOwnHeap() throws IOException, MalformedException {
        ByteArrayOutputStream transplanted = new ByteArrayOutputStream();
        LibraryState.copyForNewCluster(new ByteArrayInputStream(stateAfterAJump()), cluster.view, transplanted);

        Ledger ledger = LibraryState.read(new ByteArrayInputStream(transplanted.toByteArray()))
                .ledger();
        assertThat(ledger.agreedHeap()).isNull();
        cluster.now += 500;
        cluster.decide(ledger, cluster.announcements(1L << 28));

        assertThat(ledger.agreedMillis()).isEqualTo(machine.ledger().agreedMillis() + 500);
        assertThat(ledger.agreedHeap().heapBytes()).isEqualTo(1L << 28);
    }
}
