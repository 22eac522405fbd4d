package io.quorate.tuples.service;

import io.quorate.tuples.Pattern;
import io.quorate.tuples.Tuple;
import java.util.Optional;

/**
 * Decides which operations a space allows, on top of its access lists. It is installed on the replicas, and a space
 * names it. Like a service it must be deterministic, and it must keep no state.
 */
@FunctionalInterface
public interface Policy {
    /** What an operation would do. */
    enum Action {
        /** {@code out}. */
        INSERT,

        /** {@code cas}. */
        INSERT_IF_ABSENT,

        /** {@code replace}. */
        REPLACE,

        /** A read, blocking or not, a count or a scan. */
        READ,
        /** {@code absent}, which unlike a read also sees the tuples that its caller may not. */
        TEST_ABSENCE,

        /** A take or a loan, blocking or not. */
        TAKE,

        /** {@code renew}. */
        RENEW
    }

    /** An operation that has yet to run. */
    interface Attempt {
        /** The caller's identity. */
        String caller();

        /** What it would do. */
        Action action();

        /** Its pattern, which only {@link Action#INSERT} lacks. */
        Optional<Pattern> pattern();

        /** The tuple that it would insert. */
        Optional<Tuple> tuple();

        /** False if that tuple would end by itself, with a time or a session, or have a list of readers or takers. */
        boolean onPlainTerms();
    }

    /** Whether the operation may run. One that waits is asked about again when it is served. An exception means no. */
    boolean allows(Attempt attempt, Contents space);
}
