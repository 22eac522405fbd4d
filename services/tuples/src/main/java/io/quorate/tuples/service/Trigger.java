package io.quorate.tuples.service;

import io.quorate.tuples.Pattern;
import io.quorate.tuples.Tuple;
import java.util.List;
import java.util.Optional;

/**
 * Makes one change to a space cause others, in the same step. It is installed on the replicas, and a space names it.
 * Like a service it must be deterministic, and it must keep no state.
 */
@FunctionalInterface
public interface Trigger {
    /** A tuple has come, gone, or been replaced. */
    interface Change {
        /** The tuple that was taken, consumed or replaced, or that ended. */
        Optional<Tuple> removed();

        /** The tuple that was inserted. */
        Optional<Tuple> inserted();

        /** Who made the change; absent if a tuple ended with its time or its session. */
        Optional<String> caller();
    }

    /** Changes the space with every right, during one call of a trigger. These changes run no trigger. */
    interface Editor extends Contents {
        /** Inserts a tuple for good, with the readers and takers of the change's inserted tuple, or else its removed one. */
        void out(Tuple tuple);

        /** Removes the oldest matches, up to a limit, and ends their loans. */
        List<Tuple> inAll(Pattern pattern, int limit);
    }

    /**
     * Is called after each change. An exception undoes the whole step and becomes its caller's error, as in a service.
     * A tuple that ends does so all the same, and only the triggers' changes are undone.
     */
    void onChange(Change change, Editor space);
}
