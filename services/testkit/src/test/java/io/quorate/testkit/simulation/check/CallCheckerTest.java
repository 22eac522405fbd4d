package io.quorate.testkit.simulation.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CallCheckerTest {
    private final List<String> violations = new ArrayList<>();
    private final StateTree stateTree = new StateTree();
    private final CallChecker checker = new CallChecker(stateTree, violations::add);
    private long position;

    private void command(long call, int client) {
        checker.onCall(call, client, "ann", 7, true);
    }

    private void read(long call) {
        checker.onCall(call, 9, "ann", 7, false);
    }

    private long run(long state, long... calls) {
        for (long call : calls) {
            state = stateTree.extend(state, new StateTree.Step(call, "ann", 7, ++position, 0, 0));
        }
        return state;
    }

    private void objects(long finalState, String reason) {
        checker.verify(finalState);
        assertThat(violations).anySatisfy(violation -> assertThat(violation).contains(reason));
    }

    @Test
    void workThatWasUndoneAndOutcomesThatAreUnknownAreNoFault() {
        command(1, 1);
        command(2, 2);
        command(3, 3);
        read(4);
        run(StateTree.EMPTY, 3, 3, 8);
        long state = run(StateTree.EMPTY, 2, 1);
        checker.onResult(1, state);
        checker.onFailure(2, true);
        checker.onFailure(3, false);
        checker.onResult(4, StateTree.EMPTY);

        checker.verify(state);

        assertThat(violations).isEmpty();
    }

    @Test
    void aCommandThatNobodySent() {
        objects(run(StateTree.EMPTY, 1), "No client sent");
    }

    @Test
    void aCommandRunAsAnotherCaller() {
        checker.onCall(1, 1, "bob", 7, true);
        objects(run(StateTree.EMPTY, 1), "No client sent");
    }

    @Test
    void aCommandWithOtherBytes() {
        checker.onCall(1, 1, "ann", 8, true);
        objects(run(StateTree.EMPTY, 1), "No client sent");
    }

    @Test
    void aReadRunAsACommand() {
        read(1);
        objects(run(StateTree.EMPTY, 1), "No client sent");
    }

    @Test
    void aCommandRunTwice() {
        command(1, 1);
        objects(run(StateTree.EMPTY, 1, 1), "executed twice");
    }

    @Test
    void aClientsCommandsOutOfOrder() {
        command(1, 1);
        command(2, 1);
        objects(run(StateTree.EMPTY, 2, 1), "after a later call");
    }

    @Test
    void anAcknowledgedCommandLost() {
        command(1, 1);
        checker.onResult(1, run(StateTree.EMPTY, 1));
        objects(StateTree.EMPTY, "acknowledged and then lost");
    }

    @Test
    void aResultFromABranchThatWasUndone() {
        command(1, 1);
        checker.onResult(1, run(StateTree.EMPTY, 1));
        objects(run(StateTree.EMPTY, 1), "does not match the history");
    }

    @Test
    void aReadOfABranchThatWasUndone() {
        command(1, 1);
        read(2);
        checker.onResult(2, run(StateTree.EMPTY, 1));
        objects(StateTree.EMPTY, "does not match the history");
    }

    @Test
    void aResultFromAPlantedState() {
        command(1, 1);
        stateTree.plant(99, 0);
        checker.onResult(1, run(99, 1));
        objects(StateTree.EMPTY, "shown a state that no commands lead to");
    }

    @Test
    void aForgedFinalState() {
        objects(99, "ended in a state that no commands lead to");
    }

    @Test
    void aRefusedCommandThatRan() {
        command(1, 1);
        checker.onFailure(1, false);
        objects(run(StateTree.EMPTY, 1), "never would be");
    }

    @Test
    void aReadThatMissesWhatAnEarlierReadSaw() {
        command(1, 1);
        long state = run(StateTree.EMPTY, 1);
        read(2);
        checker.onResult(2, state);
        read(3);
        checker.onResult(3, StateTree.EMPTY);
        objects(state, "Call 3 is not linearizable");
    }

    @Test
    void aReadThatSeesACommandBeforeItIsSent() {
        long state = run(StateTree.EMPTY, 2);
        read(1);
        checker.onResult(1, state);
        command(2, 1);
        objects(state, "Call 2 is not linearizable");
    }

    @Test
    void aPositionThatGoesBack() {
        command(1, 1);
        command(2, 1);
        long state = run(StateTree.EMPTY, 1);
        position = 0;
        objects(run(state, 2), "went back");
    }

    @Test
    void aCallThatFinishesTwice() {
        command(1, 1);
        checker.onFailure(1, true);
        checker.onFailure(1, true);
        objects(StateTree.EMPTY, "finished twice");
    }
}
