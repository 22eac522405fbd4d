package io.quorate.tuples;

import io.quorate.tuples.wire.TupleReply;
import java.util.List;
import java.util.Optional;

/**
 * How an atomic step ended. Operations are named by their index in it, from 0. If the step was applied, any other index
 * throws {@link IndexOutOfBoundsException}. Immutable.
 */
public final class Outcome {
    private final TupleReply answer;

    Outcome(byte[] answer) {
        this.answer = TupleReply.decode(answer);
    }

    /** False if a required operation did not succeed. Nothing changed then, and those after it have no results. */
    public boolean applied() {
        return answer.applied();
    }

    /** Whether an operation ran and succeeded. */
    public boolean succeeded(int operation) {
        return found(operation).succeeded();
    }

    /** The tuples that an operation read, took or replaced, oldest first. */
    public List<Tuple> tuples(int operation) {
        return found(operation).tuples().stream().map(Tuple::new).toList();
    }

    /** The result of a count, or the number of the tuple that an operation inserted; see {@link TupleSpace#out}. */
    public long number(int operation) {
        return found(operation).number();
    }

    Optional<Tuple> first() {
        return tuples(0).stream().findFirst();
    }

    private TupleReply.OperationResult found(int operation) {
        return !answer.applied() && operation >= answer.found().size()
                ? TupleReply.OperationResult.NOTHING
                : answer.found().get(operation);
    }
}
