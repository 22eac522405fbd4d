package io.quorate.execution;

import io.quorate.chain.Limits;
import io.quorate.chain.SessionId;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Records;
import io.quorate.codec.Source;
import io.quorate.ledger.Session;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The results that clients have not yet acknowledged. They are replicated state, so the limits are fixed. */
final class Replies {
    private static final long SESSION_BYTES = 64L * Limits.MIB;
    private static final long TOTAL_BYTES = 512L * Limits.MIB;

    private static final class Kept {
        final List<Outcome> outcomes = new ArrayList<>();
        long bytes;
    }

    /** The least recently active session first. */
    private final Map<SessionId, Kept> sessions = new LinkedHashMap<>();

    private long bytes;

    static long mostBytes(Session session) {
        return SESSION_BYTES + session.maxReplyBytes();
    }

    void add(Session session, long acknowledged, Outcome outcome) {
        Kept kept = Objects.requireNonNullElseGet(sessions.remove(session.id()), Kept::new);
        sessions.put(session.id(), kept);
        while (!kept.outcomes.isEmpty() && kept.outcomes.get(0).number() < acknowledged) {
            account(kept, -kept.outcomes.remove(0).bytes());
        }
        kept.outcomes.add(outcome);
        account(kept, outcome.bytes());
        shrink(kept, mostBytes(session));
        for (Iterator<Kept> idlest = sessions.values().iterator(); bytes > TOTAL_BYTES; ) {
            shrink(idlest.next(), 0);
        }
    }

    /** Drops the oldest results first: they are the likeliest to have arrived. */
    private void shrink(Kept kept, long mostBytes) {
        for (int i = 0; kept.bytes > mostBytes; i++) {
            account(
                    kept,
                    -kept.outcomes.set(i, kept.outcomes.get(i).withoutResults()).bytes());
        }
    }

    private void account(Kept kept, long change) {
        kept.bytes += change;
        bytes += change;
    }

    void forget(SessionId session) {
        Kept kept = sessions.remove(session);
        bytes -= kept == null ? 0 : kept.bytes;
    }

    List<Outcome> of(SessionId session) {
        Kept kept = sessions.get(session);
        return kept == null ? List.of() : kept.outcomes;
    }

    void write(OutputStream out) throws IOException {
        List<Outcome> all = sessions.values().stream()
                .flatMap(kept -> kept.outcomes.stream())
                .toList();
        Records.write(out, sink -> sink.putInt(all.size()));
        for (Outcome outcome : all) {
            outcome.write(out);
        }
    }

    static Replies read(InputStream in) throws IOException, MalformedException {
        Replies replies = new Replies();
        for (int left = Records.read(in, Integer.BYTES, Source::getInt); left > 0; left--) {
            Outcome outcome = Outcome.read(in);
            Kept kept = replies.sessions.computeIfAbsent(outcome.session(), id -> new Kept());
            kept.outcomes.add(outcome);
            replies.account(kept, outcome.bytes());
        }
        return replies;
    }
}
