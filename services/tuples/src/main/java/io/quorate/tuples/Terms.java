package io.quorate.tuples;

import io.quorate.tuples.wire.AllowList;
import io.quorate.tuples.wire.TupleLimits;
import io.quorate.tuples.wire.TupleTerms;
import java.time.Duration;

/**
 * How long a new tuple stays, and who may read and take it. Immutable: each method returns changed terms.
 *
 * <p>Identities are checked as {@link SpaceRules} checks them.
 */
public final class Terms {
    /** The tuple stays until it is taken, and anyone may read or take it. */
    public static final Terms PLAIN = new Terms(TupleTerms.PLAIN, false);

    final TupleTerms tupleTerms;
    private final boolean namesTakers;

    private Terms(TupleTerms tupleTerms, boolean namesTakers) {
        this.tupleTerms = tupleTerms;
        this.namesTakers = namesTakers;
    }

    /**
     * The tuple ends after this much agreed time, unless it is {@linkplain TupleSpace#renew renewed}.
     *
     * @throws IllegalArgumentException unless it is longer than zero
     */
    public Terms ttl(Duration ttl) {
        return new Terms(
                new TupleTerms(
                        TupleLimits.leaseMillis(ttl),
                        tupleTerms.endsWithSession(),
                        tupleTerms.readers(),
                        tupleTerms.takers()),
                namesTakers);
    }

    /** The tuple ends with the {@linkplain io.quorate.Client#session session} that inserts it. */
    public Terms endingWithSession() {
        return new Terms(
                new TupleTerms(tupleTerms.ttlMillis(), true, tupleTerms.readers(), tupleTerms.takers()), namesTakers);
    }

    /**
     * Only these identities, at most 64, may read the tuple; and take it, unless {@link #takers} says otherwise. The
     * one that inserts it is no exception.
     */
    public Terms readers(String... identities) {
        AllowList readers = AllowList.of(identities);
        AllowList takers = namesTakers ? tupleTerms.takers() : readers;
        return new Terms(
                new TupleTerms(tupleTerms.ttlMillis(), tupleTerms.endsWithSession(), readers, takers), namesTakers);
    }

    /** Only these identities, at most 64, may take, replace, renew or borrow the tuple, which shows it to them. */
    public Terms takers(String... identities) {
        return new Terms(
                new TupleTerms(
                        tupleTerms.ttlMillis(),
                        tupleTerms.endsWithSession(),
                        tupleTerms.readers(),
                        AllowList.of(identities)),
                true);
    }
}
