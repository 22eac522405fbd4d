package io.quorate.kv;

import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.KvRequest;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Which changes to undo. Immutable.
 *
 * <p>A rewind makes new writes, in atomic steps of up to 8,192 keys. It can be run again after a failure, with an earlier
 * revision or with another identity, and it can itself be rewound. It is refused without retention.
 */
public final class Rewind {
    private final KvRequest.Rewind first;

    private Rewind(KeySpan span, long revision, List<String> identities, boolean restoresLapsed, boolean dry) {
        first = new KvRequest.Rewind(span, revision, identities, restoresLapsed, dry);
    }

    /**
     * Makes a range what it was at a revision.
     *
     * @throws IllegalArgumentException if the revision is negative
     */
    public static Rewind of(Range range, long revision) {
        return new Rewind(range.span, revision, List.of(), false, false);
    }

    /**
     * Undoes only this identity's changes, and those of any that were named before. Each key that they wrote last gets
     * the value that they found there. A key that another has written since is left as it is.
     *
     * @throws IllegalArgumentException past 64 identities, or if this is not 1 to 64 visible ASCII characters
     */
    public Rewind by(String identity) {
        List<String> identities =
                Stream.concat(first.identities().stream(), Stream.of(identity)).toList();
        return new Rewind(first.span(), first.revision(), identities, first.restoresLapsed(), first.dry());
    }

    /** Also brings back the keys whose leases have ended, without a lease. They then stay until they are deleted. */
    public Rewind withLapsedKeys() {
        return new Rewind(first.span(), first.revision(), first.identities(), true, first.dry());
    }

    /** Only counts, and changes nothing. */
    public Rewind dryRun() {
        return new Rewind(first.span(), first.revision(), first.identities(), first.restoresLapsed(), true);
    }

    long revision() {
        return first.revision();
    }

    /**
     * Sends the rewind one step at a time, and adds up the results. The function gets each request with its number, and
     * returns the reply.
     */
    Rewound run(BiFunction<KvRequest, Integer, byte[]> call) {
        Rewound total = new Rewound();
        KeySpan rest = first.span();
        for (int part = 0; ; part++) {
            byte[] reply = call.apply(
                    new KvRequest.Rewind(
                            rest, first.revision(), first.identities(), first.restoresLapsed(), first.dry()),
                    part);
            byte[] last = KvRequestSender.decodeReply(reply, step -> {
                total.add(step);
                return step.getBytes();
            });
            if (last.length == 0) {
                return total;
            }
            rest = rest.past(last, false);
        }
    }
}
