package io.quorate.sql.h2;

import io.quorate.LocalFailureException;
import io.quorate.jdbc.protocol.Column;
import io.quorate.jdbc.protocol.Reply;
import io.quorate.sql.engine.Context;
import io.quorate.sql.engine.Session;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.schema.Scope;
import io.quorate.sql.syntax.Parsed;
import io.quorate.sql.syntax.Query;
import io.quorate.sql.syntax.Statement;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.message.DbException;
import org.jspecify.annotations.Nullable;

/** A connection to H2. It prepares each statement anew, since a kept one remembers results and parameters' types. */
final class H2Session implements Session {
    final JdbcConnection connection;
    final SessionLocal local;

    private final Locks locks;
    private final List<Locks.Lock> held = new ArrayList<>();

    H2Session(JdbcConnection connection, Locks locks) throws SQLException {
        this.connection = connection;
        this.local = (SessionLocal) connection.getSession();
        this.locks = locks;
        connection.setAutoCommit(false);
        // The shortest wait: 0 would mean the default.
        local.setLockTimeout(1);
        local.setTimeZone(new ClocklessUtc());
    }

    @Override
    public Prepared prepare(
            Parsed parsed, List<@Nullable Object> parameters, List<String> keys, Schema schema, Context context) {
        Translator translator = new Translator(schema, parameters, false);
        String sql = parsed.statement() instanceof Statement.Change change
                ? ChangeTranslator.write(change, schema, translator)
                : translator.queries().ordered((Query) parsed.statement(), new Scope(schema));
        context.spend(sql.length());
        Run run = new Run(this, context, translator.weight(), false);
        return run.call(() -> new Ready(
                keys.isEmpty()
                        ? connection.prepareStatement(sql)
                        : connection.prepareStatement(sql, keys.toArray(String[]::new)),
                !keys.isEmpty(),
                schema,
                run));
    }

    @Override
    public Session.Mark mark() {
        SessionLocal.Savepoint savepoint = local.setSavepoint();
        int locksHeld = held.size();
        return () -> {
            try {
                local.rollbackTo(savepoint);
            } catch (DbException e) {
                throw new LocalFailureException("H2 could not roll back to a savepoint", e);
            }
            releaseFrom(locksHeld);
        };
    }

    @Override
    public void commit() {
        end(true);
    }

    @Override
    public void rollBack() {
        end(false);
    }

    void take(Locks.Lock lock) {
        if (locks.take(lock, this)) {
            held.add(lock);
        }
    }

    Set<Session> othersHolding(Locks.Lock lock) {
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
            } else {
                connection.rollback();
            }
        } catch (SQLException e) {
            throw new LocalFailureException("H2 could not end a transaction", e);
        }
        releaseFrom(0);
    }

    private void releaseFrom(int first) {
        List<Locks.Lock> released = held.subList(first, held.size());
        released.forEach(lock -> locks.release(lock, this));
        released.clear();
    }

    private record Ready(PreparedStatement statement, boolean givesKeys, Schema schema, Run run) implements Prepared {
        @Override
        public Reply.Description describe() {
            return run.call(() -> {
                ResultSetMetaData result = statement.getMetaData();
                return new Reply.Description(
                        Results.parameters(statement.getParameterMetaData()),
                        result == null ? List.of() : Results.columns(result, schema));
            });
        }

        @Override
        public void query(
                List<@Nullable Object> parameters,
                long maxRows,
                Function<List<Column>, Consumer<@Nullable Object[]>> result) {
            run.call(() -> {
                bind(statement, parameters);
                statement.setLargeMaxRows(Math.max(0, maxRows));
                try (ResultSet rows = statement.executeQuery()) {
                    Results.read(rows, result.apply(Results.columns(rows.getMetaData(), schema)));
                }
                return true;
            });
        }

        @Override
        public long change(List<@Nullable Object> parameters, Consumer<@Nullable Object[]> keys) {
            return run.call(() -> {
                bind(statement, parameters);
                long count = statement.executeLargeUpdate();
                if (givesKeys) {
                    try (ResultSet rows = statement.getGeneratedKeys()) {
                        Results.read(rows, keys);
                    }
                }
                return count;
            });
        }

        @Override
        public void close() {
            try {
                statement.close();
            } catch (SQLException e) {
                throw new LocalFailureException("H2 could not close a statement", e);
            }
        }
    }
}
