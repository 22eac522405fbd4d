package io.quorate.tuples;

import io.quorate.tuples.wire.Keeping;
import io.quorate.tuples.wire.Limits;
import io.quorate.tuples.wire.Who;
import java.time.Duration;

/**
 * How long a new tuple stays, and who may read and take it. Immutable: each method returns changed terms.
 *
 * <p>Identities are checked as {@link SpaceRules} checks them.
 */
public final class Terms {
    /** The tuple stays until it is taken, and anyone may read or take it. */
    public static final Terms PLAIN = new Terms(Keeping.PLAIN, false);

    final Keeping keeping;
    private final boolean namesTakers;

    private Terms(Keeping keeping, boolean namesTakers) {
        this.keeping = keeping;
        this.namesTakers = namesTakers;
    }

    /**
     * The tuple ends after this much agreed time, unless it is {@linkplain TupleSpace#renew renewed}.
     *
     * @throws IllegalArgumentException unless it is longer than zero
     */
    public Terms ttl(Duration ttl) {
        return new Terms(
                new Keeping(Limits.leaseMillis(ttl), keeping.endsWithSession(), keeping.readers(), keeping.takers()),
                namesTakers);
    }

    /** The tuple ends with the {@linkplain io.quorate.Client#session session} that inserts it. */
    public Terms endingWithSession() {
        return new Terms(new Keeping(keeping.ttlMillis(), true, keeping.readers(), keeping.takers()), namesTakers);
    }

    /**
     * Only these identities, at most 64, may read the tuple; and take it, unless {@link #takers} says otherwise. The
     * one that inserts it is no exception.
     */
    public Terms readers(String... identities) {
        Who readers = Who.of(identities);
        Who takers = namesTakers ? keeping.takers() : readers;
        return new Terms(new Keeping(keeping.ttlMillis(), keeping.endsWithSession(), readers, takers), namesTakers);
    }

    /** Only these identities, at most 64, may take, replace, renew or borrow the tuple, which shows it to them. */
    public Terms takers(String... identities) {
        return new Terms(
                new Keeping(keeping.ttlMillis(), keeping.endsWithSession(), keeping.readers(), Who.of(identities)),
                true);
    }
}
