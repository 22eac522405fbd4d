package io.quorate.execution;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.quorate.Command;
import io.quorate.LocalFailureException;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.execution.recovery.LogReplay;
import io.quorate.host.ReplicaSettings;
import io.quorate.ledger.Ledger;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.storage.Checkpoint;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** What a replica does about a long replay: it tells how far it is, and checkpoints before a stop to spare the next one. */
class ExecutionReplayTest extends ExecutionTestBase {
    /** Each command says for how many milliseconds it runs. */
    private final class Slow implements Service {
        @Override
        public byte[] execute(Command command) {
            String payload = new String(command.payload(), UTF_8);
            if (payload.equals("fail")) {
                throw new LocalFailureException("The disk is gone", new IOException());
            }
            cluster.now += Long.parseLong(payload);
            commands++;
            return new byte[0];
        }

        @Override
        public byte[] query(Query query) {
            return new byte[0];
        }

        @Override
        public boolean executesEarly() {
            return true;
        }

        @Override
        public void snapshot(OutputStream out) throws IOException {
            cluster.now += writingMillis;
            out.write(new byte[1 << 18]);
        }

        @Override
        public void restore(InputStream in) throws IOException {
            in.skipNBytes(1 << 18);
        }
    }

    private final Ledger ledger = new Ledger(cluster.view, 0);
    private Execution execution;
    private SessionId session;
    private long requests;
    private long commands;
    private long writingMillis;
    private boolean stopping;

    @BeforeEach
    void openSession() throws IOException {
        start();
        decide(cluster.announcements(ReplicaSettings.DEFAULTS.heap().heapBytes()));
        OpenSessionBundle open = cluster.open("ada");
        decide(open);
        session = ledger.sessionClaimedBy(open.claim()).id();
    }

    @Test
    void aStopAfterLongWorkLeavesNothingToReplay() throws IOException {
        run("600");
        run("600");
        assertThat(stopAndCountReplayed()).isZero();
    }

    @Test
    void aShortReplayIsNotWorthACheckpoint() throws IOException {
        run("900");
        assertThat(stopAndCountReplayed()).isEqualTo(1);
    }

    @Test
    void norIsOneThatWritingTheStateWouldTakeAboutAsLongAs() throws IOException {
        writingMillis = 4000;
        run("3000");
        execution.checkpointBeforeStop();
        run("3900");
        assertThat(stopAndCountReplayed()).isEqualTo(1);
    }

    @Test
    void aBatchThatRanBeforeItsDecisionIsNeverCheckpointed() throws IOException {
        run("3000");
        execution.onProgress(ledger.instance(), cluster.batch(ledger, 0, next("1")));
        settle();
        assertThat(commands).isEqualTo(2);
        assertThat(stopAndCountReplayed()).isEqualTo(1);
    }

    @Test
    void aStopWaitsForTheDecisionOfSuchABatchAndRunsNoOtherEarly() throws IOException {
        run("3000");
        Batch undecided = cluster.batch(ledger, 0, next("1"));
        execution.onProgress(ledger.instance(), undecided);
        settle();
        assertThat(execution.prepareStop()).isTrue();
        host.storage().log().append(new LogRecord.Decided(cluster.decide(ledger, undecided)));
        execution.onProgress(ledger.instance(), cluster.batch(ledger, 0, next("1")));
        settle();
        assertThat(commands).isEqualTo(2);
        assertThat(execution.prepareStop()).isFalse();
        assertThat(stopAndCountReplayed()).isZero();
    }

    @Test
    void aStopThatTakesNoCheckpointWaitsForNoDecision() throws IOException {
        execution.onProgress(ledger.instance(), cluster.batch(ledger, 0, next("1")));
        settle();
        assertThat(commands).isEqualTo(1);
        assertThat(execution.prepareStop()).isFalse();
    }

    @Test
    void halfOfABatchThatFailedIsNeverCheckpointed() throws IOException {
        run("3000");
        assertThatThrownBy(() -> run("fail")).isInstanceOf(LocalFailureException.class);
        execution.checkpointBeforeStop();
        assertThat(host.storage().checkpoints().list())
                .extracting(Checkpoint::instance)
                .containsExactly(0L);
    }

    @Test
    void aReplayTellsItsProgressEveryFiveSecondsAndOrdinaryWorkDoesNot() throws IOException {
        Logger logger = (Logger) LoggerFactory.getLogger(LogReplay.class);
        ListAppender<ILoggingEvent> logged = new ListAppender<>();
        logged.start();
        logger.addAppender(logged);
        logger.setAdditive(false);
        logger.setLevel(Level.INFO);
        try {
            for (int i = 0; i < 5; i++) {
                run("3000");
            }
            assertThat(logged.list).isEmpty();
            start();
            assertThat(logged.list)
                    .extracting(ILoggingEvent::getFormattedMessage)
                    .containsExactly(
                            "Replica 1 replays its log: it is at instance 4 of 7",
                            "Replica 1 replays its log: it is at instance 6 of 7");
        } finally {
            logger.setLevel(null);
            logger.setAdditive(true);
            logger.detachAppender(logged);
        }
    }

    /** Stops cleanly, and returns how many commands the next start runs again. */
    private long stopAndCountReplayed() throws IOException {
        stopping = true;
        execution.checkpointBeforeStop();
        start();
        assertThat(execution.executed()).isEqualTo(ledger.instance());
        return commands;
    }

    private void start() throws IOException {
        stopping = false;
        commands = 0;
        execution = newExecution(new Slow(), () -> stopping);
        execution.onProgress(ledger.instance(), null);
        settle();
    }

    private void run(String command) throws IOException {
        decide(next(command));
    }

    private Bundle next(String command) {
        return cluster.requests(session, requests++, command);
    }

    private void decide(Bundle... bundles) throws IOException {
        host.storage().log().append(new LogRecord.Decided(cluster.decide(ledger, bundles)));
        execution.onProgress(ledger.instance(), null);
        settle();
    }

    private void settle() throws IOException {
        settle(execution, ledger.instance());
    }
}
