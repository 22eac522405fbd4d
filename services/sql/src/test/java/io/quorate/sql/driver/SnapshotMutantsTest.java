package io.quorate.sql.driver;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.testkit.simulation.mutants.JvmRun;
import io.quorate.testkit.simulation.mutants.Mutant;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Plants bugs in the rules of snapshots, which the simulator does not run, and sees that the test of each then fails. */
@Tag("acceptance")
class SnapshotMutantsTest {
    private static final int CAUGHT = 3;

    static List<Arguments> planted() {
        return List.of(
                Arguments.of(
                        "oneReplicasAnswerIsNotBelievedThoughItComesFirst",
                        new Mutant(
                                "one-answer-confirms",
                                "jdbc/session/SnapshotReplyVote",
                                "return same > liars;",
                                "return same >= liars;")),
                Arguments.of(
                        "aLostSnapshotIsReplacedOnlyByOneThatGivesWhatWasRead",
                        new Mutant(
                                "new-snapshot-unchecked",
                                "jdbc/session/RemoteSnapshot",
                                "!answer.outcome().digest().equals(ran.digest())",
                                "false")),
                Arguments.of(
                        "aSnapshotWithAnotherTokenGivesNothing",
                        new Mutant(
                                "token-unchecked",
                                "sql/snapshot/SnapshotRegistry",
                                "snapshot.token.equals(request.token())",
                                "true")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("planted")
    void itsTestCatches(String test, Mutant mutant, @TempDir Path classes) throws Exception {
        mutant.compile(Path.of("..", ".."), classes);
        JvmRun run = JvmRun.withMutant(
                classes, List.of("-XX:TieredStopAtLevel=1"), SnapshotMutantsTest.class, List.of(test));
        assertThat(run.exitCode()).as(run.output()).isEqualTo(CAUGHT);
    }

    /** Runs one test, and tells by its exit code whether a check failed. */
    public static void main(String[] arguments) throws ReflectiveOperationException, SQLException {
        ConfirmedSnapshotsTest tests = new ConfirmedSnapshotsTest();
        tests.connect();
        try {
            ConfirmedSnapshotsTest.class.getDeclaredMethod(arguments[0]).invoke(tests);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof AssertionError) {
                System.exit(CAUGHT);
            }
            throw e;
        } finally {
            tests.close();
        }
    }
}
