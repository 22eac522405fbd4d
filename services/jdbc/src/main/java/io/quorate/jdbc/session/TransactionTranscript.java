package io.quorate.jdbc.session;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.protocol.ConnectionTimeZone;
import io.quorate.jdbc.protocol.ResultDigest;
import io.quorate.jdbc.protocol.SqlProtocolLimits;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.protocol.TransactionStep;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The steps of a transaction so far: its statements with the digests of their outcomes, its grants and its savepoints.
 * The commit sends them all in one request, so a step that would make that request too large is refused when it is
 * added.
 */
final class TransactionTranscript {
    /** Room for a request's own fields, a digest, and the header of the bundle that carries it. */
    private static final int MARGIN_BYTES = 256;

    private final List<TransactionStep> steps = new ArrayList<>();
    private final Set<String> texts = new HashSet<>();
    private final Set<ConnectionTimeZone> zones = new HashSet<>();
    private final long maxBytes;
    private long bytes;
    private int sets;

    TransactionTranscript(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    int size() {
        return steps.size();
    }

    List<TransactionStep> from(int index) {
        return List.copyOf(steps.subList(index, steps.size()));
    }

    /** Returns how many parameter sets its statements have had, counting up to {@link SqlProtocolLimits#STEPS}. */
    int sets() {
        return sets;
    }

    /** The grant that gives the transaction its time. */
    Optional<byte[]> firstGrant() {
        return steps.stream()
                .filter(TransactionStep.Granted.class::isInstance)
                .map(step -> ((TransactionStep.Granted) step).grant())
                .findFirst();
    }

    /**
     * Returns the grants at the end of the transcript, which were made for a statement that has not been recorded yet.
     */
    List<byte[]> lastGrants() {
        List<byte[]> grants = new ArrayList<>();
        for (int i = steps.size() - 1; i >= 0 && steps.get(i) instanceof TransactionStep.Granted granted; i--) {
            grants.add(0, granted.grant());
        }
        return grants;
    }

    /**
     * Removes those grants, because a commit is refused if it holds a grant that no statement needs. Any speculation
     * that has received them must be abandoned.
     */
    void dropLastGrants() {
        for (int left = lastGrants().size(); left > 0; left--) {
            bytes -= sizeOf(steps.remove(steps.size() - 1));
        }
    }

    /** Checks that a statement will fit before it runs. */
    void requireRoom(StatementCall sql) throws SQLException {
        requireRoom(sizeOf(new TransactionStep.Ran(sql, new ResultDigest(0, 0, 0, 0))));
    }

    void add(TransactionStep step) throws SQLException {
        long size = sizeOf(step);
        requireRoom(size);
        bytes += size;
        steps.add(step);
        if (step instanceof TransactionStep.Ran ran) {
            texts.add(ran.sql().text());
            zones.add(ran.sql().zone());
            sets = Math.min(
                    SqlProtocolLimits.STEPS, sets + ran.sql().parameterSets().size());
        }
    }

    private void requireRoom(long size) throws SQLException {
        if (bytes + size + MARGIN_BYTES > maxBytes || steps.size() == SqlProtocolLimits.STEPS) {
            throw JdbcErrors.of(
                    JdbcErrors.LIMIT,
                    "A transaction may have " + SqlProtocolLimits.STEPS + " statements, of " + maxBytes
                            + " bytes with their parameters. Commit more often, or raise the driver's maxTransactionBytes"
                            + " and the cluster's request.max-bytes.");
        }
    }

    private long sizeOf(TransactionStep step) {
        long size = step.encodedBytes();
        if (step instanceof TransactionStep.Ran ran) {
            // A request has each text and each zone only once.
            size -= texts.contains(ran.sql().text()) ? ran.sql().text().length() : 0;
            size -= zones.contains(ran.sql().zone())
                    ? Integer.BYTES + ran.sql().zone().size()
                    : 0;
        }
        return size;
    }
}
