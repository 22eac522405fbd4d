package io.quorate.tuples.recipes;

import static io.quorate.tuples.Pattern.ANY;

import io.quorate.tuples.Loan;
import io.quorate.tuples.Operation;
import io.quorate.tuples.Pattern;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import java.time.Duration;
import java.util.Optional;

/**
 * Hands each job to one worker at a time, oldest first, and again if that worker dies. A job is the tuple {@code ("job",
 * name, payload)}, which a worker borrows. It may be started more than once, and is finished once. Thread-safe.
 */
public final class WorkQueue {
    /** A job that this worker holds, for as long as it can reach the cluster. Thread-safe. */
    public static final class Job implements AutoCloseable {
        private final Loan loan;

        private Job(Loan loan) {
            this.loan = loan;
        }

        /** What was put. */
        public byte[] payload() {
            return loan.tuple().getBytes(2);
        }

        /**
         * Removes the job, and runs these operations in the same step, as to publish its result exactly once.
         *
         * @return false, having changed nothing, if the job was lost or a required operation did not succeed
         */
        public boolean finish(Operation... alongside) {
            return loan.consume(alongside);
        }

        /** Leaves the job to the next worker, unless it is finished. */
        @Override
        public void close() {
            loan.close();
        }
    }

    private final TupleSpace space;
    private final String name;
    private final Duration lease;

    /** A queue that hands a job out again this long after its worker was last heard. */
    public WorkQueue(TupleSpace space, String name, Duration lease) {
        this.space = space;
        this.name = name;
        this.lease = lease;
    }

    /**
     * Adds a job.
     *
     * @throws io.quorate.RefusedException if its tuple would have more than 1 MiB, or the space is full
     */
    public void put(byte[] payload) {
        space.out(Tuple.of("job", name, payload));
    }

    /** Waits for a job, which is the caller's to close. It is empty at the timeout. */
    public Optional<Job> take(Duration timeout) throws InterruptedException {
        return space.borrow(Pattern.of("job", name, ANY), lease, timeout).map(loan -> new Job(loan.keepAlive()));
    }
}
