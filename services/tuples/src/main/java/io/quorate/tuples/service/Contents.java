package io.quorate.tuples.service;

import io.quorate.tuples.Pattern;
import io.quorate.tuples.Tuple;
import java.time.Instant;
import java.util.List;

/** A space as a policy or trigger sees it, during that call: every tuple, whatever its rights, and those on loan too. */
public interface Contents {
    /** The oldest matches, up to a limit. */
    List<Tuple> rdAll(Pattern pattern, int limit);

    /** How many tuples match. */
    long count(Pattern pattern);

    /** The agreed time. For a read it is that of the last batch. */
    Instant time();
}
