package io.quorate.sql.h2;

import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.EngineSnapshot;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.syntax.ParsedStatement;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Supplier;
import org.h2.engine.IsolationLevel;
import org.h2.index.Index;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.db.MVIndex;
import org.h2.table.Table;
import org.h2.value.VersionedValue;
import org.jspecify.annotations.Nullable;

/**
 * Opens read-only snapshots of all tables, and reuses their sessions. H2's B-trees are copy-on-write, so a snapshot
 * only has to hold their roots.
 */
final class H2Snapshots {
    private final Supplier<H2Session> newSessions;
    private final Deque<H2Session> idle = new ConcurrentLinkedDeque<>();

    H2Snapshots(Supplier<H2Session> newSessions) {
        this.newSessions = newSessions;
    }

    EngineSnapshot open() {
        H2Session known = idle.poll();
        H2Session session = known == null ? newSession() : known;
        session.local.getTransaction().markStatementStart(trees(session));
        return new EngineSnapshot() {
            @Override
            public EngineSession.Query prepare(
                    ParsedStatement parsed,
                    List<@Nullable Object> parameters,
                    DatabaseSchema schema,
                    StatementContext context) {
                return session.prepare(parsed, parameters, List.of(), schema, context);
            }

            @Override
            public void close() {
                session.local.commit(false);
                idle.push(session);
            }
        };
    }

    private H2Session newSession() {
        H2Session session = newSessions.get();
        session.local.setIsolationLevel(IsolationLevel.SNAPSHOT);
        return session;
    }

    @SuppressWarnings({"unchecked", "NonApiType"}) // H2 asks for just this type.
    private static HashSet<MVMap<Object, VersionedValue<Object>>> trees(H2Session session) {
        HashSet<MVMap<Object, VersionedValue<Object>>> trees = new HashSet<>();
        for (Table table : session.local.getDatabase().getMainSchema().getAllTablesAndViews(null)) {
            for (Index index : ((DeterministicTable) table).ownIndexes()) {
                trees.add(((MVIndex<Object, Object>) index).getMVMap());
            }
        }
        return trees;
    }
}
