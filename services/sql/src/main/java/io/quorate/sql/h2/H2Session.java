package io.quorate.sql.h2;

import io.quorate.LocalFailureException;
import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.h2.internals.H2Reflection;
import io.quorate.sql.h2.internals.UndoBuffers;
import io.quorate.sql.h2.translate.H2TranslationCache;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.syntax.ParsedStatement;
import java.lang.reflect.Field;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.h2.command.Prepared;
import org.h2.engine.IsolationLevel;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.message.DbException;
import org.jspecify.annotations.Nullable;

/**
 * One connection to H2, with the row locks and the storage account of its open transaction.
 *
 * <p>It prepares each statement anew. A prepared statement of H2's remembers results and parameter types from earlier
 * runs, so reusing one would make the outcome depend on this replica's history.
 */
final class H2Session implements EngineSession {
    private static final Field UPDATED_TABLES = H2Reflection.field(SessionLocal.class, "updates");

    final JdbcConnection connection;
    final SessionLocal local;
    final StorageAccounting.Account account;

    final H2TranslationCache translations;
    private final H2RowLocks locks;
    private final Set<?> updatedTables;
    private List<H2RowLocks.Lock> held = new ArrayList<>();
    private int mostHeld;

    H2Session(JdbcConnection connection, H2RowLocks locks, StorageAccounting storage, H2TranslationCache translations)
            throws SQLException {
        this.translations = translations;
        this.account = storage.open(this);
        this.connection = connection;
        this.local = (SessionLocal) connection.getSession();
        this.locks = locks;
        this.updatedTables = (Set<?>) Objects.requireNonNull(H2Reflection.get(UPDATED_TABLES, local));
        connection.setAutoCommit(false);
        // The shortest wait: 0 would mean the default.
        local.setLockTimeout(1);
        local.setTimeZone(new StatementTimeZone());
    }

    @Override
    public Prepared prepare(
            ParsedStatement parsed,
            List<@Nullable Object> parameters,
            List<String> keys,
            DatabaseSchema schema,
            StatementContext context) {
        return new H2Statement(this, parsed, parameters, keys, schema, context);
    }

    @Override
    public EngineSession.Mark mark() {
        SessionLocal.Savepoint savepoint = local.setSavepoint();
        int locksHeld = held.size();
        int changes = account.mark();
        return () -> {
            try {
                local.rollbackTo(savepoint);
            } catch (DbException e) {
                throw new LocalFailureException("H2 could not roll back to a savepoint", e);
            }
            releaseFrom(locksHeld);
            account.forgetFrom(changes);
        };
    }

    @Override
    public long heldBytes() {
        return account.written() + mostHeld * LOCK_BYTES;
    }

    @Override
    public void commit() {
        end(true);
    }

    @Override
    public void rollBack() {
        end(false);
    }

    /**
     * Makes H2 forget which tables this transaction has locked or written. H2 would run a subquery on such a table
     * again for each outer row. That protects cached results which outlive their statement, and here none does.
     */
    void forgetUpdates() {
        updatedTables.clear();
    }

    /** Whether this session reads a snapshot, which it may do on another thread. */
    boolean readsSnapshot() {
        return local.getIsolationLevel() == IsolationLevel.SNAPSHOT;
    }

    void take(H2RowLocks.Lock lock) {
        if (locks.take(lock, this)) {
            held.add(lock);
            mostHeld = Math.max(mostHeld, held.size());
        }
    }

    Set<EngineSession> othersHolding(H2RowLocks.Lock lock) {
        return locks.others(lock, this);
    }

    static void bind(PreparedStatement statement, List<@Nullable Object> parameters) throws SQLException {
        for (int i = 0; i < parameters.size(); i++) {
            statement.setObject(i + 1, parameters.get(i));
        }
    }

    private void end(boolean commit) {
        try {
            if (commit) {
                connection.commit();
                account.commit();
            } else {
                connection.rollback();
                account.rollBack();
            }
        } catch (SQLException e) {
            throw new LocalFailureException("H2 could not end a transaction", e);
        }
        releaseFrom(0);
        if (mostHeld > 0) {
            UndoBuffers.clear(connection);
        }
        // Sessions are reused, and a cleared list would keep the capacity that its longest transaction needed.
        held = new ArrayList<>();
        mostHeld = 0;
    }

    private void releaseFrom(int first) {
        List<H2RowLocks.Lock> released = held.subList(first, held.size());
        released.forEach(lock -> locks.release(lock, this));
        released.clear();
    }
}
